import { LRUCache } from 'lru-cache';
import { CURSOR_FORMAT } from '../cursors/stored-forms.js';
import type { BlobStore } from '../storage/blob-store.js';
import { claimRecord, readRecord } from '../storage/records.js';
import { checkVersion } from '../types/errors.js';
import { ExportLog } from './export-log.js';
import { definitionKey, DEFINITIONS_FOLDER, type ExportDefinition, runKey } from './records.js';

/** Finds exports in the blob store. An export exists for as long as its definition does. */
export class ExportStore {
  private readonly logs = new LRUCache<string, ExportLog>({ max: 200 });

  constructor(readonly blobs: BlobStore) {}

  async list(): Promise<{ id: string; modified: number }[]> {
    return (await this.blobs.list(DEFINITIONS_FOLDER)).flatMap(({ key, modified }) => {
      const id = /\/([\da-f]{32})\.json$/.exec(key)?.[1];
      return id === undefined ? [] : [{ id, modified }];
    });
  }

  /** Returns the definition that stands, which is an earlier one if the id was taken. */
  create(definition: ExportDefinition): Promise<ExportDefinition> {
    return claimRecord(this.blobs, definitionKey(definition.id), definition);
  }

  async definition(id: string): Promise<ExportDefinition | undefined> {
    return /^[\da-f]{32}$/.test(id) ? readRecord<ExportDefinition>(this.blobs, definitionKey(id)) : undefined;
  }

  /** False once it is deleted, even if its id has come back. */
  async exists({ id, run }: ExportDefinition): Promise<boolean> {
    return (await this.definition(id))?.run === run;
  }

  /** The export's log, up to date. */
  async open(id: string): Promise<ExportLog | undefined> {
    const definition = await this.definition(id);
    if (!definition) return undefined;
    checkVersion('the export', definition.cursorFormat, CURSOR_FORMAT);
    let log = this.logs.get(definition.run);
    if (!log) this.logs.set(definition.run, (log = new ExportLog(this.blobs, definition)));
    await log.refresh();
    return log;
  }

  /** What a worker still writes after this it removes itself, or if it dies, the sweeper does. */
  async remove(definition: ExportDefinition): Promise<void> {
    if (await this.exists(definition)) await this.blobs.delete(definitionKey(definition.id));
    this.logs.delete(definition.run);
    await this.blobs.delete(runKey(definition));
  }
}

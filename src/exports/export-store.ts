import { LRUCache } from 'lru-cache';
import { CURSOR_FORMAT } from '../cursors/stored-forms.js';
import type { BlobStore } from '../storage/blob-store.js';
import { claimRecord, ignoreDamage, readRecord } from '../storage/records.js';
import { checkVersion, hasCode } from '../types/errors.js';
import { ExportLog } from './export-log.js';
import { definitionKey, DEFINITIONS_FOLDER, type ExportDefinition, runKey, RUNS_FOLDER } from './records.js';

const CREATE_ATTEMPTS = 10;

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
  async create(definition: ExportDefinition): Promise<ExportDefinition> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await claimRecord(this.blobs, definitionKey(definition.id), definition);
      } catch (error) {
        // The earlier one seems to be missing if it is deleted between the refused put and the read.
        if (!hasCode(error, 'data_damaged') || attempt === CREATE_ATTEMPTS) throw error;
      }
    }
  }

  async definition(id: string): Promise<ExportDefinition | undefined> {
    return /^[\da-f]{32}$/.test(id) ? readRecord<ExportDefinition>(this.blobs, definitionKey(id)) : undefined;
  }

  /** False once it is deleted, even if its id has come back. */
  async exists({ id, run }: ExportDefinition): Promise<boolean> {
    return (await this.runOf(id)) === run;
  }

  /** The export's log, up to date. */
  async open(id: string): Promise<ExportLog | undefined> {
    const definition = await this.definition(id);
    return definition && this.logOf(definition);
  }

  /** Up to date. If the export was deleted meanwhile, the log is as it was at some time before. */
  async logOf(definition: ExportDefinition): Promise<ExportLog> {
    checkVersion('the export', definition.cursorFormat, CURSOR_FORMAT);
    let log = this.logs.get(definition.run);
    if (!log) this.logs.set(definition.run, (log = new ExportLog(this.blobs, definition)));
    await log.refresh();
    return log;
  }

  /** Whoever still writes to the run after this calls `tidy`. If that process dies, `removeOrphans` makes up for it. */
  async remove(definition: ExportDefinition): Promise<void> {
    if (await this.exists(definition)) await this.blobs.delete(definitionKey(definition.id));
    await this.removeRun(definition);
  }

  /** Removes an export whose definition cannot be read, and so names no run. */
  async removeDamaged(id: string): Promise<void> {
    await this.blobs.delete(definitionKey(id));
    await this.removeOrphans();
  }

  /** To follow any write to a run: removes what is of no use if the export was deleted or has ended meanwhile. */
  async tidy(log: ExportLog): Promise<'deleted' | 'kept'> {
    const { definition } = log;
    const [exists] = await Promise.all([this.exists(definition), log.refresh()]);
    if (!exists) return this.removeRun(definition).then(() => 'deleted');
    if (log.ending) await this.blobs.delete(runKey(definition, 'spills'));
    if (log.ending?.kind === 'failed') await this.blobs.delete(runKey(definition, 'data'));
    return 'kept';
  }

  /** A run's files come after its definition, so one that has none by a later listing was deleted. */
  async removeOrphans(): Promise<void> {
    const runs = new Set((await this.blobs.list(RUNS_FOLDER)).map(({ key }) => key.split('/')[2]));
    for (const { id } of await this.list()) runs.delete((await this.runOf(id)) ?? '');
    for (const run of runs) await this.blobs.delete(`${RUNS_FOLDER}/${run}`);
  }

  private async runOf(id: string): Promise<string | undefined> {
    return (await this.definition(id).catch(ignoreDamage))?.run;
  }

  /** A directory cannot be removed while a worker writes to it. The export is gone all the same. */
  private async removeRun(definition: ExportDefinition): Promise<void> {
    this.logs.delete(definition.run);
    await this.blobs.delete(runKey(definition)).catch(() => undefined);
  }
}

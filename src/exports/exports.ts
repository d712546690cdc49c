import { randomBytes, webcrypto } from 'node:crypto';
import { CURSOR_FORMAT } from '../cursors/stored-forms.js';
import { withUniqueNames } from '../formats/result-format.js';
import { planQuery } from '../optimizer/optimize.js';
import type { Budgets } from '../plan/budgets.js';
import type { Parameter } from '../sql/binding.js';
import { bindQuery } from '../sql/statements/bind-query.js';
import type { Catalog } from '../storage/catalog.js';
import { damaged, ignoreDamage } from '../storage/records.js';
import { DogearError, hasCode, reusedIdempotencyKey } from '../types/errors.js';
import { sha256 } from './encode-part.js';
import type { ExportLog } from './export-log.js';
import type { ExportStore } from './export-store.js';
import { FILE_FORMATS } from './file-formats.js';
import { type ExportDefinition, type ExportFile, type Failure, type Part, runKey } from './records.js';
import { splitQuery } from './split-query.js';
import { lanesOf, type StepQueue } from './step-queue.js';

export interface ExportRequest extends Pick<ExportDefinition, 'format' | 'compression' | 'split'> {
  readonly sql: string;
  readonly parameters: readonly Parameter[];
  readonly snapshot?: number;
}

export interface ExportStatus {
  readonly definition: ExportDefinition;
  readonly status: 'queued' | 'running' | 'paused' | 'succeeded' | 'failed';
  /** Those written so far, in the order of the files. */
  readonly parts: readonly Part[];
  /** None until it has succeeded. */
  readonly files: readonly ExportFile[];
  readonly progress: number;
  /** Null until it has ended. */
  readonly expiresAt: number | null;
  readonly error?: Failure;
}

/** How many exports a listing reads at once. */
const PARALLEL_READS = 16;

function noSuchExport(): DogearError {
  return new DogearError('not_found', 'there is no such export; it may have expired or been deleted');
}

function hashOf(value: unknown): string {
  return sha256(Buffer.from(JSON.stringify(value))).slice(0, 32);
}

const partsByFiles = new WeakMap<object, readonly Part[]>();

/** Kept, since the download of each file asks for the status of all. */
function partsOf(files: readonly ExportFile[]): readonly Part[] {
  const all = partsByFiles.get(files) ?? files.flatMap(({ parts }) => parts);
  partsByFiles.set(files, all);
  return all;
}

/** Never goes back. Running the breakers counts for up to half. A result that cannot be split goes by its steps. */
function progressOf({ prepared, sections, steps }: ExportLog): number {
  const finished = steps.filter((section) => section.at(-1)?.resume === null).length;
  const written =
    sections?.length === 1 && finished === 0
      ? steps.flat().reduce((most, { progress }) => Math.max(most, progress ?? 0), 0)
      : finished / Math.max(1, sections?.length ?? 0);
  return Math.min(1, prepared / 2 + (1 - prepared / 2) * written);
}

/** What callers do with exports. Any process can answer for any export, whether or not it runs them. */
export class Exports {
  constructor(
    private readonly store: ExportStore,
    private readonly queue: StepQueue,
    private readonly catalog: Catalog,
    private readonly budgets: Budgets,
    private readonly retainMs: number,
  ) {}

  /** Once this returns, the export is in the blob store. An idempotency key decides its id. */
  async create(owner: string, request: ExportRequest, idempotencyKey?: string): Promise<ExportStatus> {
    const { sql, parameters, format, compression, split } = request;
    const id = idempotencyKey === undefined ? randomBytes(16).toString('hex') : hashOf([owner, idempotencyKey]);
    const fingerprint = hashOf([sql, parameters, request.snapshot, format, compression, split]);
    let definition = idempotencyKey === undefined ? undefined : await this.unexpired(id);
    definition ??= await this.catalog.hold(request.snapshot, async (snapshot, hold) => {
      const query = bindQuery(sql, parameters, snapshot);
      const columns = withUniqueNames(query.columns);
      // A format refuses here the columns that it cannot hold.
      FILE_FORMATS[format].header(columns);
      const run = randomBytes(16).toString('hex');
      const created = await this.store.create({
        id,
        run,
        cursorFormat: CURSOR_FORMAT,
        owner,
        fingerprint,
        createdAt: Date.now(),
        plan: planQuery(split ? splitQuery(query, columns, snapshot, split) : query, this.budgets),
        columns,
        snapshot: snapshot.number,
        format,
        compression,
        split,
      });
      // An export that another request made under this id has had its own pin confirmed.
      if (created.run === run) await this.catalog.confirmPin(hold, () => this.store.remove(created));
      return created;
    });
    if (definition.fingerprint !== fingerprint) {
      throw reusedIdempotencyKey();
    }
    // A delete that has come since counts as having come after this.
    return this.enqueue(await this.store.logOf(definition));
  }

  async get(id: string, owner: string): Promise<ExportStatus> {
    return this.statusOf(await this.find(id, owner));
  }

  /** Newest first. An export whose definition is damaged has no known owner, and is left out. */
  async list(owner: string): Promise<ExportStatus[]> {
    const statuses: ExportStatus[] = [];
    const add = async ({ id }: { id: string }) => {
      const log = await this.store.open(id).catch(ignoreDamage);
      if (log && this.isVisible(log, owner)) statuses.push(await this.statusOf(log));
    };
    const unread = await this.store.list();
    while (unread.length > 0) await Promise.all(unread.splice(0, PARALLEL_READS).map(add));
    return statuses.sort((a, b) => b.definition.createdAt - a.definition.createdAt);
  }

  /** Steps that are running still finish. An export that has ended stays as it is. */
  async setPaused(id: string, owner: string, paused: boolean): Promise<ExportStatus> {
    const log = await this.find(id, owner);
    await log.append(() => log.paused !== paused && { kind: paused ? 'paused' : 'resumed' });
    if ((await this.store.tidy(log)) === 'deleted') throw noSuchExport();
    return this.enqueue(log);
  }

  /** An export whose definition is damaged is of no use to its owner, so whoever has its id may remove it. */
  async remove(id: string, owner: string): Promise<void> {
    let definition;
    try {
      definition = await this.store.definition(id);
    } catch (error) {
      if (hasCode(error, 'data_damaged')) return this.store.removeDamaged(id);
      throw error;
    }
    if (definition?.owner !== owner) throw noSuchExport();
    await this.store.remove(definition);
  }

  /** A part's bytes, which are checked against its checksum. */
  async readPart(definition: ExportDefinition, part: Part): Promise<Uint8Array> {
    const key = runKey(definition, 'data', part.blob);
    const bytes = await this.store.blobs.get(key, { offset: part.offset, length: part.bytes });
    const digest = bytes && Buffer.from(await webcrypto.subtle.digest('SHA-256', bytes));
    if (bytes && digest?.toString('hex') === part.sha256) return bytes;
    throw (await this.store.exists(definition)) ? damaged(key) : noSuchExport();
  }

  /** An export that has expired gives up its id at once, without waiting for the sweeper. */
  private async unexpired(id: string): Promise<ExportDefinition | undefined> {
    const log = await this.store.open(id);
    if (!log || this.isVisible(log, log.definition.owner)) return log?.definition;
    await this.store.remove(log.definition);
    return undefined;
  }

  private expiryOf({ ending }: ExportLog): number | null {
    return ending ? ending.time + this.retainMs : null;
  }

  private isVisible(log: ExportLog, owner: string): boolean {
    return log.definition.owner === owner && (this.expiryOf(log) ?? Infinity) > Date.now();
  }

  private async find(id: string, owner: string): Promise<ExportLog> {
    const log = await this.store.open(id);
    if (log && this.isVisible(log, owner)) return log;
    throw noSuchExport();
  }

  /** If the queue is out of reach, the sweeper adds the lanes later. */
  private async enqueue(log: ExportLog): Promise<ExportStatus> {
    const status = await this.statusOf(log);
    if (log.isActive) await this.queue.add(lanesOf(log.definition.id, log.lanes)).catch(() => undefined);
    return status;
  }

  private async statusOf(log: ExportLog): Promise<ExportStatus> {
    const { definition, ending } = log;
    const common = { definition, expiresAt: this.expiryOf(log), files: [] };
    if (ending?.kind === 'succeeded') {
      const { files } = ending;
      return { ...common, status: 'succeeded', files, parts: partsOf(files), progress: 1 };
    }
    if (ending) return { ...common, status: 'failed', parts: [], progress: 0, error: ending.error };
    // A worker that needs a damaged record fails the export.
    await log.readParts().catch(ignoreDamage);
    return {
      ...common,
      status: log.paused ? 'paused' : log.hasStarted ? 'running' : 'queued',
      parts: log.parts,
      progress: progressOf(log),
    };
  }
}

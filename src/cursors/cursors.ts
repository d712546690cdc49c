import { LRUCache } from 'lru-cache';
import { spillFolder, Spills } from '../operators/spills/spills.js';
import type { Budgets } from '../plan/budgets.js';
import type { ResultColumn } from '../plan/logical.js';
import type { Deadline } from '../runtime/deadline.js';
import type { Runtime } from '../runtime/execution.js';
import type { Parameter } from '../sql/binding.js';
import type { Hold } from '../storage/log/holds.js';
import type { Snapshot } from '../storage/snapshot.js';
import { DogearError, hasCode } from '../types/errors.js';
import { STORED_MARK } from './collector.js';
import { describeState, type OperatorState } from './describe-state.js';
import { Planner } from './planner.js';
import { Reader, type ReaderOptions, type Reading, type RowConsumer } from './reader.js';
import { ReportReader, underlying } from './report-reader.js';
import { seal, unseal } from './seal.js';
import type { StateStore } from './state-store.js';
import {
  type Checkpoint,
  decodeCheckpoint,
  decodeDefinition,
  type Definition,
  encodeCheckpoint,
  encodeDefinition,
  statementHash,
} from './stored-forms.js';
import { decodeToken, encodeToken, newCursorId } from './token.js';

export interface Opening {
  readonly sql: string;
  readonly parameters: readonly Parameter[];
  readonly snapshot?: number;
  readonly ttlMs: number;
}

export interface PageRequest<Consumer extends RowConsumer> {
  readonly owner: string;
  readonly limit: number;
  readonly offset?: number;
  readonly count: boolean;
  readonly deadline: Deadline;
  readonly createConsumer: (columns: readonly ResultColumn[]) => Consumer;
}

export interface Page<Consumer extends RowConsumer> {
  readonly consumer: Consumer;
  readonly offset: number;
  readonly rows: number;
  /** Tokens. With no rows and a next token, the deadline came first. */
  readonly next: string | null;
  readonly previous: string | null;
  readonly progress: number;
  readonly total?: number;
  readonly snapshot: number;
  readonly ttlMs: number;
  /** Null if nothing was stored. */
  readonly expiresAt: number | null;
}

export interface CursorState {
  readonly offset: number;
  readonly snapshot: number;
  readonly checkpointBytes: number;
  readonly plan: OperatorState;
}

/** A cursor that its owner names and can define again, so it is stored only while that saves work. */
export interface Part {
  readonly id: string;
  readonly define: () => Definition;
  /** What the plan reads in place of the definition's snapshot, which is then not pinned. */
  readonly tables?: Snapshot;
  /** The error for a snapshot that is neither pinned nor retained. */
  readonly expired: () => DogearError;
}

interface Cursor extends Pick<Part, 'tables'> {
  readonly id: string;
  readonly definition: Definition;
  readonly checkpoint?: Checkpoint;
  /** False during the request that opens it. */
  readonly isStored: boolean;
  /** What keeps its snapshot until then. */
  readonly hold?: Hold;
  /** Whether the request's token came with rows. */
  readonly hasGivenRows?: boolean;
}

/** How often one request starts again after finding a spill lost. */
const RECOMPUTATIONS = 2;

function gone(): DogearError {
  return new DogearError('cursor_gone', 'the cursor has expired or was closed', { hint: 'Run the query again.' });
}

/** Opens, continues and closes cursors. It holds nothing about them but a cache, so any process can serve any request. */
export class Cursors {
  private readonly definitions = new LRUCache<string, Definition>({ maxSize: 8 * 2 ** 20 });
  private readonly planner: Planner;

  constructor(
    private readonly runtime: Runtime,
    private readonly state: StateStore,
    budgets: Budgets,
  ) {
    this.planner = new Planner(budgets);
  }

  open<Consumer extends RowConsumer>(opening: Opening, request: PageRequest<Consumer>): Promise<Page<Consumer>> {
    return this.runtime.catalog.hold(opening.snapshot, (snapshot, hold) => {
      const definition: Definition = {
        owner: request.owner,
        ...this.planner.plan(opening.sql, opening.parameters, snapshot),
        snapshot: snapshot.number,
        ttlMs: opening.ttlMs,
      };
      return this.page({ id: newCursorId(), definition, isStored: false, hold }, request.offset ?? 0, request);
    });
  }

  /** If `sql` is given, it must be the cursor's own. */
  async fetch<Consumer extends RowConsumer>(
    token: string,
    request: PageRequest<Consumer>,
    sql?: string,
  ): Promise<Page<Consumer>> {
    const { cursorId, row, step } = decodeToken(token);
    const offset = request.offset ?? row;
    const cursor = await this.load(cursorId, offset, request.owner);
    if (sql !== undefined && statementHash(sql) !== cursor.definition.statement) {
      throw new DogearError('bad_request', 'the cursor belongs to a different query', {
        hint: 'Leave out either "sql" or "cursor".',
      });
    }
    const page = this.page({ ...cursor, hasGivenRows: step === 0 }, offset, request);
    return this.renewing(cursorId, cursor.definition.ttlMs, page).catch(async (error: unknown) => {
      throw hasCode(error, 'data_damaged') && (await this.wasCollected(cursor.definition.snapshot)) ? gone() : error;
    });
  }

  async readPart<Consumer extends RowConsumer>(
    { id, define, tables, expired }: Part,
    request: PageRequest<Consumer>,
  ): Promise<Page<Consumer>> {
    const { catalog } = this.runtime;
    const { offset = 0, owner } = request;
    const stored = await this.find(id, offset, owner);
    if (stored) return this.renewing(id, stored.definition.ttlMs, this.page({ ...stored, tables }, offset, request));
    const cursor = { id, definition: define(), isStored: false, tables };
    if (tables) return this.page(cursor, offset, request);
    if (await catalog.hasExpired(cursor.definition.snapshot)) throw expired();
    return catalog.hold(cursor.definition.snapshot, (_, hold) => this.page({ ...cursor, hold }, offset, request));
  }

  /** That happens to a cursor that was closed meanwhile, or whose pin was lost with a part of the state store. */
  private async wasCollected(snapshot: number): Promise<boolean> {
    if (!(await this.runtime.catalog.hasExpired(snapshot))) return false;
    return !(await this.state.pinnedBefore(snapshot + 1)).includes(snapshot);
  }

  /** Keeps a cursor from expiring while its reader is busy with `work`. */
  keepAlive<T>(token: string, ttlMs: number, work: Promise<T>): Promise<T> {
    return this.renewing(decodeToken(token).cursorId, ttlMs, work);
  }

  /** A request may take longer than the cursor is allowed to be idle. */
  private renewing<T>(cursorId: string, ttlMs: number, work: Promise<T>): Promise<T> {
    const timer = setInterval(() => void this.state.read(cursorId, 0, false).catch(() => undefined), ttlMs / 3);
    return work.finally(() => clearInterval(timer));
  }

  async describe(token: string, owner: string): Promise<CursorState> {
    const { cursorId, row } = decodeToken(token);
    const { definition, checkpoint } = await this.load(cursorId, row, owner);
    const snapshot = await this.runtime.catalog.at(definition.snapshot);
    const spills = new Spills(this.runtime.blobs, spillFolder(cursorId));
    const options = underlying({ definition, snapshot, spills, checkpoint, row });
    const here = new Reader(this.runtime, options).seek().checkpoint();
    return {
      offset: row,
      snapshot: snapshot.number,
      checkpointBytes: Buffer.byteLength(encodeCheckpoint((definition.explanation && checkpoint) ?? here)),
      plan: describeState(options.definition.plan.root, here.operators),
    };
  }

  /** Closing a cursor that is gone already is no error, so that a retry is safe. */
  async close(token: string, owner: string): Promise<void> {
    const { cursorId } = decodeToken(token);
    const stored = await this.state.read(cursorId, 0, true);
    if (stored?.definition === undefined) return;
    if (decodeDefinition(unseal(cursorId, stored.definition))?.owner !== owner) throw gone();
    await this.remove(cursorId);
  }

  async remove(cursorId: string): Promise<void> {
    await this.state.remove(cursorId);
    this.definitions.delete(cursorId);
    await this.runtime.blobs.delete(spillFolder(cursorId));
  }

  private async load(id: string, row: number, owner: string): Promise<Cursor> {
    const cursor = await this.find(id, row, owner);
    if (!cursor) throw gone();
    return cursor;
  }

  private async find(id: string, row: number, owner: string): Promise<Cursor | undefined> {
    let definition = this.definitions.get(id);
    const stored = await this.state.read(id, row, !definition);
    if (stored?.definition !== undefined) {
      definition = decodeDefinition(unseal(id, stored.definition));
      if (definition) this.definitions.set(id, definition, { size: stored.definition.length });
    }
    if (!stored || definition?.owner !== owner) return undefined;
    const cursor = { id, definition, isStored: true };
    if (stored.checkpoint === undefined) return cursor;
    const checkpoint = decodeCheckpoint(unseal(id, stored.checkpoint));
    // The store's index by row has no checksum, and a checkpoint past the row would skip rows.
    if (checkpoint && checkpoint.operators[0] <= row) return { ...cursor, checkpoint };
    // Left in place, it would outrank the checkpoints that recomputing saves for its row.
    await this.state.discardCheckpoints(id);
    return cursor;
  }

  private async page<Consumer extends RowConsumer>(
    cursor: Cursor,
    offset: number,
    request: PageRequest<Consumer>,
  ): Promise<Page<Consumer>> {
    const consumer = request.createConsumer(cursor.definition.columns);
    const spills = new Spills(this.runtime.blobs, spillFolder(cursor.id));
    let isStored = cursor.isStored;
    try {
      const { reader, hasMore } = await this.read(cursor, spills, offset, consumer, request);
      const checkpoints = reader.worthSaving(hasMore);
      // A cursor that ends in its first page is kept only if there is a page before that one.
      if (cursor.isStored || hasMore || offset > 0) {
        await this.store(cursor, spills, checkpoints);
        isStored = true;
      }
      const rows = reader.row - offset;
      const step = hasMore && rows === 0 ? (checkpoints.at(-1)?.step ?? 0) : 0;
      const token = (row: number) => encodeToken({ cursorId: cursor.id, row, step });
      return {
        consumer,
        offset,
        rows,
        next: hasMore ? token(reader.row) : null,
        previous: offset > 0 ? token(Math.max(0, offset - request.limit)) : null,
        progress: hasMore && rows === 0 ? reader.progress : 1,
        total: request.count ? reader.total : undefined,
        snapshot: cursor.definition.snapshot,
        ttlMs: cursor.definition.ttlMs,
        expiresAt: isStored ? Date.now() + cursor.definition.ttlMs : null,
      };
    } finally {
      if (spills.touchedStore) await this.settleSpills(cursor.id, isStored);
    }
  }

  /** Reads one page. If a spill turns out lost, the checkpoints that may name it are dropped and the rows recomputed. */
  private async read(
    cursor: Cursor,
    spills: Spills,
    offset: number,
    consumer: RowConsumer,
    request: PageRequest<RowConsumer>,
  ) {
    const { definition } = cursor;
    const { limit, deadline } = request;
    const snapshot = cursor.tables ?? (await this.runtime.catalog.at(definition.snapshot));
    let { checkpoint } = cursor;
    for (let row = offset, attempt = 0; ; attempt++) {
      const reader = this.readerFor(cursor, { definition, snapshot, spills, checkpoint, row, wantedRows: limit + 1 });
      try {
        const counted = !request.count || (await reader.count(deadline));
        return { reader, hasMore: !counted || (await reader.read(consumer, offset + limit, deadline)) };
      } catch (error) {
        if (!hasCode(error, 'spill_lost') || attempt === RECOMPUTATIONS) throw error;
        if (cursor.isStored) await this.state.discardCheckpoints(cursor.id);
        row = reader.row;
        checkpoint = reader.restart();
      } finally {
        reader.close();
      }
    }
  }

  private readerFor({ definition, isStored, hasGivenRows }: Cursor, options: ReaderOptions): Reading {
    if (!definition.explanation) return new Reader(this.runtime, options);
    const stage = hasGivenRows ? 'reported' : isStored ? 'stored' : 'opening';
    return new ReportReader(this.runtime, options, definition.explanation, stage);
  }

  /** A checkpoint is stored only once its spills can be read. */
  private async store(cursor: Cursor, spills: Spills, checkpoints: Checkpoint[]): Promise<void> {
    const { id, definition, hold, isStored } = cursor;
    if (checkpoints.length > 0) await spills.flush();
    const stored = checkpoints.map((checkpoint) => ({
      row: checkpoint.operators[0],
      step: checkpoint.step,
      text: seal(id, encodeCheckpoint(checkpoint)),
    }));
    if (!isStored) {
      const text = seal(id, encodeDefinition(definition));
      await this.state.create(id, text, definition.ttlMs, stored.shift(), hold?.snapshot);
      if (hold) await this.runtime.catalog.confirmPin(hold, () => this.state.remove(id));
    }
    for (const checkpoint of stored) if (!(await this.state.save(id, checkpoint))) throw gone();
  }

  /** Leaves a stored cursor's spills to the collector, and deletes any other's. The collector makes up for a failure. */
  private async settleSpills(id: string, isStored: boolean): Promise<void> {
    const { blobs } = this.runtime;
    const folder = spillFolder(id);
    await (isStored ? blobs.put(`${folder}/${STORED_MARK}`, new Uint8Array(0), 'scratch') : blobs.delete(folder)).catch(
      () => undefined,
    );
  }
}

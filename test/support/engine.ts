import { randomUUID } from 'node:crypto';
import { startWorkerThreads } from '../../api/worker-threads.js';
import { DiskBlobStore } from '../../persistence/disk/disk-blob-store.js';
import {
  decodeCheckpoint,
  decodeDefinition,
  type Definition,
  encodeCheckpoint,
  encodeDefinition,
} from '../../src/cursors/stored-forms.js';
import { spillFolder, Spills } from '../../src/operators/spills/spills.js';
import { planQuery, type Rule } from '../../src/optimizer/optimize.js';
import { type Budgets, budgetsFor } from '../../src/plan/budgets.js';
import { Deadline } from '../../src/runtime/deadline.js';
import { Execution } from '../../src/runtime/execution.js';
import { Scheduler } from '../../src/runtime/scheduler.js';
import type { Parameter } from '../../src/sql/binding.js';
import { bindQuery } from '../../src/sql/statements/bind-query.js';
import { Cache } from '../../src/storage/cache.js';
import { Catalog } from '../../src/storage/catalog.js';
import type { Snapshot } from '../../src/storage/snapshot.js';
import { openWrites } from '../../src/tables/open-writes.js';
import { SEGMENT_ROWS, type WriteEnvironment } from '../../src/tables/environment.js';
import { runStatements } from '../../src/tables/statements.js';
import { whole } from '../../src/types/decimal.js';
import { type TypeName, TYPES } from '../../src/types/sql-type.js';
import type { Batch } from '../../src/vector/batch.js';
import { valueAt } from '../../src/vector/column.js';
import { withMemorySpills } from './memory-spills.js';
import { removeFolder, scratchFolder } from './processes.js';

/** Values in their types' text forms. */
export type Row = (string | null)[];

export const BUDGETS = budgetsFor(2 ** 28);

/** Every task spills after a few rows, every join is partitioned, and every sort merges in passes. */
export const TINY_BUDGETS: Budgets = {
  batchRows: 3,
  taskRows: 4,
  threads: 3,
  taskBytes: 160,
  taskWork: 24,
  blockBytes: 48,
  chunkBytes: 128,
  tableBytes: 96,
  fanIn: 2,
  hashBits: 31,
  cacheBytes: 3000,
};

/** The clock stands at 2024-02-29 12:34:56.789012 UTC. */
const CIRCUMSTANCES = { now: whole(1_709_210_096_789_012), seed: 42 };

const ALLOWANCE = { runMs: 30_000, spillBytes: 2 ** 30 };
const CACHE_BYTES = 2 ** 26;

export interface Planning {
  readonly params?: readonly Parameter[];
  readonly budgets?: Budgets;
  readonly rules?: readonly Rule[];
}

/** A way to run a plan. None of it may change the rows or their order. */
export interface Mode {
  /** After each unit of work, go on from the serialized text with nothing else kept. */
  readonly suspend?: boolean;
  readonly onSuspend?: (execution: Execution, checkpoint: string) => void;
  readonly batchRows?: number;
  readonly cacheBytes?: number;
  readonly threads?: number;
  /** Rows to pass over at the start. */
  readonly seek?: number;
  /** Only this morsel, of a plan with no breaker. */
  readonly morsel?: number;
}

export function define(sql: string, snapshot: Snapshot, { params = [], budgets = BUDGETS, rules }: Planning = {}) {
  const query = bindQuery(sql, params, snapshot, CIRCUMSTANCES);
  const columns = query.columns.map(({ name, type }) => ({ name, type }));
  const plan = planQuery(query, budgets, rules);
  return { owner: '', statement: '', plan, columns, snapshot: snapshot.number, ttlMs: 1000 } satisfies Definition;
}

export function rowsOf(batch: Batch, types: readonly TypeName[], length = batch.length): Row[] {
  return Array.from({ length }, (_, row) =>
    types.map((type, position) => {
      const value = valueAt(batch.columns[position], row);
      return value === null ? null : TYPES[type].format(value);
    }),
  );
}

/** The engine over a scratch data store, with no cursors or HTTP around it. */
export class Engine {
  private readonly pools = new Map<number, ReturnType<typeof startWorkerThreads>>();

  private constructor(
    readonly folder: string,
    private readonly blobs: DiskBlobStore,
    private readonly catalog: Catalog,
  ) {}

  static async open(folder = scratchFolder()): Promise<Engine> {
    const blobs = new DiskBlobStore(folder);
    return new Engine(folder, blobs, await Catalog.open(blobs));
  }

  /** What a process of its own would write with. */
  writer(segmentRows = SEGMENT_ROWS, budgets = BUDGETS): WriteEnvironment {
    const { blobs, catalog } = this;
    const runtime = { blobs, catalog, cache: new Cache(CACHE_BYTES), allowance: ALLOWANCE };
    return openWrites({ runtime, budgets, segmentRows });
  }

  /** A snapshot with only the tables that the statements make. Earlier snapshots stay readable. */
  async load(sql: string, segmentRows = SEGMENT_ROWS): Promise<Snapshot> {
    const { catalog } = this;
    const { tables, views } = await catalog.latest();
    const names = [...tables.values()].flatMap(({ name, keptFor }) => (keptFor ? [] : name));
    const drops = [
      ...[...views.values()].map(
        ({ name, materialized }) => `DROP ${materialized ? 'MATERIALIZED' : ''} VIEW IF EXISTS "${name}" CASCADE;`,
      ),
      names.length > 0 ? `DROP TABLE "${names.join('", "')}";` : '',
    ];
    await runStatements(this.writer(segmentRows), drops.join('') + sql, []);
    return catalog.latest();
  }

  async run(definition: Definition, mode: Mode = {}): Promise<Row[]> {
    const { suspend, threads, seek = 0, cacheBytes = CACHE_BYTES } = mode;
    const { root, budgets } = definition.plan;
    const batchRows = mode.batchRows ?? budgets.batchRows;
    const stored = encodeDefinition({ ...definition, plan: { root, budgets: { ...budgets, batchRows } } });
    const snapshot = await this.catalog.at(definition.snapshot);
    const blobs = threads ? this.blobs : withMemorySpills(this.blobs);
    const scheduler = threads ? new Scheduler(this.pool(threads), false) : undefined;
    const cursorId = randomUUID();
    const resume = (checkpoint?: string) => {
      const spills = new Spills(blobs, spillFolder(cursorId));
      const { operators: saved, spentMs } = checkpoint ? decodeCheckpoint(checkpoint)! : {};
      const runtime = { blobs, catalog: this.catalog, cache: new Cache(cacheBytes), scheduler, allowance: ALLOWANCE };
      const { plan } = decodeDefinition(stored)!;
      return { spills, execution: new Execution(runtime, { plan, snapshot, spills, saved, spentMs }) };
    };

    let { spills, execution } = resume();
    const rows: Row[] = [];
    try {
      if (mode.morsel !== undefined) execution.root.operator.restrict(mode.morsel, mode.morsel + 1);
      execution.root.take(seek);
      for (let step = 1; ; step++) {
        const result = await execution.pull(new Deadline(suspend ? 0 : Infinity));
        if (result.kind === 'done') return rows;
        if (result.kind === 'batch') {
          // Taking 1, 2, 4, ... rows in turn stops both inside batches and at their ends.
          const length = suspend ? Math.min(result.length, 2 ** (step % 6)) : result.length;
          rows.push(...rowsOf(result, root.types, length));
          execution.root.take(length);
        }
        if (!suspend) continue;
        await spills.flush();
        const checkpoint = encodeCheckpoint({ operators: execution.root.save(), step, spentMs: execution.spentMs });
        mode.onSuspend?.(execution, checkpoint);
        execution.close();
        ({ spills, execution } = resume(checkpoint));
      }
    } finally {
      execution.close();
    }
  }

  private pool(count: number) {
    const pool = this.pools.get(count) ?? startWorkerThreads(count, { data: this.folder, cacheBytes: CACHE_BYTES });
    this.pools.set(count, pool);
    return pool;
  }

  async close(): Promise<void> {
    await Promise.all([...this.pools.values()].map((pool) => pool.stop()));
    removeFolder(this.folder);
  }
}

import { LRUCache } from 'lru-cache';
import { budgetsFor } from '../plan/budgets.js';
import type { Runtime } from '../runtime/execution.js';
import { type Eventually, whenReady } from '../storage/cache.js';
import { tableEntry } from '../storage/log/commit-index.js';
import { SUMMARY_INTERVAL } from '../storage/log/summaries.js';
import type { Snapshot } from '../storage/snapshot.js';
import type { Table } from '../storage/table.js';
import { queryRows } from '../tables/query-rows.js';
import { type Batch, batchBytes, emptyBatch } from '../vector/batch.js';
import { concatBatches } from '../vector/column-builder.js';
import { feedGone, fellBehind } from './feed.js';
import { changedRows, changeQuery, isSmall } from './item-plans.js';
import { type TableChange, tableChange } from './table-change.js';

/** Budgets decide the order of rows, and readers that share a change must agree on it. */
export const SMALL_BUDGETS = budgetsFor(64 * 2 ** 20);
const SHARED_BYTES = 2 ** 20;
const COMMITS_AT_ONCE = 16;

function tableWithId({ tables }: Snapshot, id: string): Table | undefined {
  return [...tables.values()].find((table) => table.id === id);
}

const sizeOf = ({ segments }: Table) => 64 + segments.length;

/** The log as one table sees it. What it works out is kept for the table's other readers. */
export class TableLog {
  /** Both by the table's id and the snapshot. */
  private readonly tables = new LRUCache<string, Table>({ maxSize: 2 ** 16, sizeCalculation: sizeOf });
  private readonly changes = new LRUCache<string, TableChange>({
    maxSize: 2 ** 16,
    sizeCalculation: ({ table, added, removed }) => sizeOf(table) + added.length + removed.length,
  });

  constructor(private readonly runtime: Runtime) {}

  /** The commits after one snapshot and up to another. Any that it leaves out changed no rows, and it ends with `last`. */
  async *between(tableId: string, after: number, last: number): AsyncGenerator<TableChange> {
    if (after >= last) return;
    const { catalog } = this.runtime;
    if (after < catalog.horizon) throw fellBehind(after);
    let table = this.tables.get(`${tableId} ${after}`) ?? tableWithId(await catalog.at(after), tableId);
    if (!table) throw feedGone();
    for (let at = after; at < last;) {
      const { name } = table;
      const numbers = await this.candidates(name, at, last);
      const commits = await Promise.all(
        numbers.map(async (number) => this.changes.get(`${tableId} ${number}`) ?? catalog.changesOf(number)),
      );
      for (const [place, commit] of commits.entries()) {
        if (!commit) throw fellBehind(at);
        at = numbers[place];
        const change: TableChange = 'table' in commit ? commit : tableChange(table, commit, at);
        const isTouched = change.table !== table || change.ending !== undefined;
        if (isTouched) this.tables.set(`${tableId} ${at - 1}`, table);
        if (isTouched) this.changes.set(`${tableId} ${at}`, change);
        table = change.table;
        if (!isTouched && place < numbers.length - 1) continue;
        this.tables.set(`${tableId} ${at}`, table);
        yield change;
        if (change.ending !== undefined) return;
        if (table.name !== name) break;
      }
    }
  }

  /** All the items of a change that has rows, or null if they are too large to hold. */
  sharedItems(change: TableChange): Eventually<Batch | null> {
    if (!isSmall(change)) return null;
    const shared = this.runtime.cache.obtain<{ items: Batch | null }>(
      `feed/${change.table.id}/${change.number}`,
      async () => {
        const snapshot = changedRows(change);
        const query = changeQuery(change, snapshot, []);
        const batches: Batch[] = [];
        let bytes = 0;
        for await (const batch of queryRows(
          { runtime: this.runtime, budgets: SMALL_BUDGETS },
          { snapshot },
          query,
          [],
        )) {
          if ((bytes += batchBytes(batch)) > SHARED_BYTES) return { value: { items: null }, bytes: 0 };
          batches.push(batch);
        }
        // A copy, since a slice would keep its whole segment in memory.
        return {
          value: { items: concatBatches([emptyBatch(query.columns.map(({ type }) => type)), ...batches]) },
          bytes,
        };
      },
    );
    return whenReady(shared, ({ items }) => items);
  }

  /** The next few commits worth reading. None between them names the table. */
  private async candidates(name: string, after: number, last: number): Promise<number[]> {
    if (last - after <= SUMMARY_INTERVAL)
      return Array.from({ length: Math.min(COMMITS_AT_ONCE, last - after) }, (_, at) => after + 1 + at);
    const { catalog } = this.runtime;
    const numbers = await catalog.index.following(tableEntry(name), after, last, COMMITS_AT_ONCE);
    // The index forgets the commits that have expired.
    if (await catalog.hasExpired(after)) throw fellBehind(after);
    return numbers;
  }
}

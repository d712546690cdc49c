import type { Index } from '../../storage/indexes/definition.js';
import { findRows } from '../../storage/indexes/find-rows.js';
import { ROW_IDS_PER_SEGMENT } from '../../storage/row-ids.js';
import { readRows } from '../../storage/segment-reader.js';
import { requireTable } from '../../storage/snapshot.js';
import type { Table } from '../../storage/table.js';
import { sqlError } from '../../types/errors.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { PendingChanges } from '../pending-changes.js';
import { findEqualRows } from './find-equal-rows.js';
import { batchOfPrinted, type Printed, printedAt } from './printed-rows.js';

/** Undefined stands for a value that an update has left as it was. */
export type Cell = Printed | undefined;

/** Takes a source's changes to one table, in order. Each row has all the table's columns. */
export interface ChangeSink {
  insert(row: Cell[]): void;
  /** Of `old`, only the key counts. */
  update(old: readonly Cell[], row: Cell[]): void;
  delete(old: readonly Cell[]): void;
  truncate(): void;
  /** Puts the changes in the draft. The sink cannot be used afterwards. */
  apply(): Promise<void>;
}

interface FreshRow {
  readonly cells: Cell[];
  /** The place, among the removed rows, of the one that has its undefined cells. */
  readonly base?: number;
}

function diverged() {
  return sqlError('object_not_in_prerequisite_state', 'the source changed a row that the copy does not have');
}

/** Folds changes into the stored rows that go and the new ones that stay. Without a key, rows are told by all their values. */
export class NetChanges implements ChangeSink {
  private readonly fresh = new Map<string, FreshRow[]>();
  private removed: Printed[][] = [];
  private isTruncated = false;
  private readonly positions: readonly number[];

  constructor(
    private readonly environment: WriteEnvironment,
    private readonly draft: Draft,
    private readonly table: Table,
    private readonly key: Index | undefined,
  ) {
    this.positions = key?.keys.map(({ column }) => column) ?? [...table.columns.keys()];
  }

  insert(cells: Cell[], base?: number): void {
    const text = JSON.stringify(this.keyOf(cells));
    const equals = this.fresh.get(text);
    if (equals) equals.push({ cells, base });
    else this.fresh.set(text, [{ cells, base }]);
  }

  update(old: readonly Cell[], cells: Cell[]): void {
    const before = this.take(old);
    if (!cells.includes(undefined)) return this.insert(cells);
    const known = cells.map((cell, at) => (cell === undefined ? before.cells[at] : cell));
    this.insert(known, known.includes(undefined) ? before.base : undefined);
  }

  delete(old: readonly Cell[]): void {
    this.take(old);
  }

  truncate(): void {
    this.fresh.clear();
    this.removed = [];
    this.isTruncated = true;
  }

  async apply(): Promise<void> {
    const table = requireTable(this.draft.snapshot, this.table.name);
    this.draft.read(table);
    const pending = new PendingChanges(this.environment, this.draft, table);
    // The source has enforced the keys.
    pending.updatesOnly([]);
    if (this.isTruncated) pending.deleteAll();
    const rowIds = await this.findRemoved(table);
    if (pending.delete(rowIds).length < this.removed.length) throw diverged();

    const bySegment = new Map<number, FreshRow[]>();
    for (const row of [...this.fresh.values()].flat()) {
      const place = row.base === undefined ? -1 : Math.floor(rowIds[row.base] / ROW_IDS_PER_SEGMENT);
      if (!bySegment.get(place)?.push(row)) bySegment.set(place, [row]);
    }
    // One segment at a time, since the values that were left out are the long ones.
    for (const [place, rows] of bySegment) {
      const whole = place < 0 ? rows.map(({ cells }) => cells) : await this.completed(table, place, rows, rowIds);
      await pending.insert(batchOfPrinted(table.columns, whole as Printed[][]));
    }
    await pending.apply();
  }

  private keyOf(cells: readonly Cell[]): Printed[] {
    return this.positions.map((position) => cells[position] as Printed);
  }

  /** Removes a row, and returns what is known of it. */
  private take(old: readonly Cell[]): FreshRow {
    const key = this.keyOf(old);
    const text = JSON.stringify(key);
    const equals = this.fresh.get(text);
    if (equals?.length === 1) this.fresh.delete(text);
    return equals?.pop() ?? { cells: [...old], base: this.removed.push(key) - 1 };
  }

  /** With a key, the ids are in the order of `removed`. */
  private async findRemoved(table: Table): Promise<Float64Array> {
    const { environment, key, removed } = this;
    if (removed.length === 0) return new Float64Array(0);
    if (this.isTruncated) throw diverged();
    const columns = this.positions.map((position) => table.columns[position]);
    const sought = batchOfPrinted(columns, removed);
    if (!key) return findEqualRows(environment, table, sought);
    const { keyRows, rowIds } = await findRows(environment.runtime, table, key, sought);
    if (rowIds.length !== removed.length) throw diverged();
    const ordered = new Float64Array(removed.length);
    keyRows.forEach((row, at) => (ordered[row] = rowIds[at]));
    return ordered;
  }

  private async completed(table: Table, place: number, rows: readonly FreshRow[], rowIds: Float64Array) {
    const positions = [...table.columns.keys()].filter((at) => rows.some(({ cells }) => cells[at] === undefined));
    const columns = positions.map((position) => table.columns[position]);
    const places = Int32Array.from(rows, ({ base = 0 }) => rowIds[base] % ROW_IDS_PER_SEGMENT);
    const stored = await readRows(this.environment.runtime, table.segments[place], positions, places);
    return rows.map(({ cells }, row) =>
      cells.map((cell, at) => (cell === undefined ? printedAt(columns, stored, positions.indexOf(at), row) : cell)),
    );
  }
}

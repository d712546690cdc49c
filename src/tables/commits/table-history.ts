import { type Change, changeRows, isVisible, type RowsChange } from '../../storage/changes.js';
import { decodeRowSet, type RowSet } from '../../storage/delete-vector.js';
import type { Stores } from '../../storage/indexes/key-files.js';
import type { Segment, Table } from '../../storage/table.js';
import { type Deletes, moveDeletes } from './move-deletes.js';

/** Rows that were inserted or deleted: those of `rows`, or else all that the segment stores. */
export interface Touched {
  readonly segment: Segment;
  readonly rows?: RowSet;
}

function intersect(a: RowSet, b: RowSet): boolean {
  const bits = decodeRowSet(a);
  return decodeRowSet(b).some((byte, at) => (byte & bits[at]) !== 0);
}

/** What other writes did to the rows of one table. */
export class TableHistory {
  private constructor(
    private readonly start: Table,
    private readonly changes: readonly RowsChange[],
  ) {}

  /** Undefined if they changed more than its rows. */
  static of(start: Table, meanwhile: readonly Change[]): TableHistory | undefined {
    const own = meanwhile.filter((change) => change.kind !== 'count' && 'name' in change && change.name === start.name);
    return own.every((change) => change.kind === 'rows') ? new TableHistory(start, own) : undefined;
  }

  /** A rearrangement touches no row, unless it takes rows into another partition. */
  touched(): Touched[] {
    const touched: Touched[] = [];
    let known: Map<string, Segment> | undefined;
    const find = (id: string) => {
      known ??= new Map(
        [this.start.segments, ...this.changes.map(({ added = [] }) => added)].flat().map((each) => [each.id, each]),
      );
      return known.get(id) as Segment;
    };
    for (const { added = [], removed = [], deleted = {} } of this.changes.filter(isVisible)) {
      for (const segment of [...added, ...removed.map(find)]) touched.push({ segment });
      for (const [id, rows] of Object.entries(deleted)) touched.push({ segment: find(id), rows });
    }
    return touched;
  }

  /** The ids of the segments that may hold rows which the table did not have. */
  arrivals(): Set<string> {
    const ids = new Set<string>();
    for (const { added = [], removed = [], deleted = {}, rearranges } of this.changes)
      if (!rearranges || [...removed, ...Object.keys(deleted)].some((id) => ids.has(id)))
        for (const { id } of added) ids.add(id);
    return ids;
  }

  /** Where some rows of the start are now. Undefined if one has been deleted, or cannot be found. */
  async follow(stores: Stores, rows: Deletes): Promise<Deletes | undefined> {
    let deletes: Deletes | undefined = rows;
    let [table, applied] = [this.start, 0];
    for (const [at, change] of this.changes.entries()) {
      const own: Deletes = deletes;
      const { removed = [], deleted = {}, rearranges } = change;
      if (Object.entries(deleted).some(([id, theirs]) => Object.hasOwn(own, id) && intersect(own[id], theirs)))
        return undefined;
      if (!removed.some((id) => Object.hasOwn(own, id))) continue;
      if (!rearranges) return undefined;
      const before = this.changes.slice(applied, at).reduce(changeRows, table);
      [table, applied] = [changeRows(before, change), at + 1];
      deletes = await moveDeletes(stores, own, change, before, table);
      if (!deletes) return undefined;
    }
    return deletes;
  }
}

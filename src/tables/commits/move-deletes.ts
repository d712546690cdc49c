import type { RowsChange } from '../../storage/changes.js';
import { decodeRowSet, hasBit, livePositions, positionsIn, type RowSet } from '../../storage/delete-vector.js';
import { findRows } from '../../storage/indexes/find-rows.js';
import type { Stores } from '../../storage/indexes/key-files.js';
import { ROW_IDS_PER_SEGMENT } from '../../storage/row-ids.js';
import { readRows } from '../../storage/segment-reader.js';
import { rowCount, type Segment, type Table } from '../../storage/table.js';
import { Deletions } from '../deletions.js';

/** By the id of the segment. */
export type Deletes = Readonly<Record<string, RowSet>>;

function segmentsById({ segments }: Table, ids: readonly string[]): Segment[] {
  const byId = new Map(segments.map((segment) => [segment.id, segment]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}

/** The nth live row of the old segments is the nth of the new ones. */
function byRank(deletes: Deletes, old: readonly Segment[], fresh: readonly Segment[]): Deletions {
  const moved = new Deletions(fresh);
  let [place, taken] = [0, 0];
  let positions = livePositions(fresh[0]);
  for (const segment of old) {
    const bits = Object.hasOwn(deletes, segment.id) ? decodeRowSet(deletes[segment.id]) : undefined;
    const ids: number[] = [];
    for (const row of livePositions(segment)) {
      if (taken === positions.length) [positions, taken] = [livePositions(fresh[++place]), 0];
      if (bits && hasBit(bits, row)) ids.push(place * ROW_IDS_PER_SEGMENT + positions[taken]);
      taken++;
    }
    moved.add(Float64Array.from(ids));
  }
  return moved;
}

async function byKey(stores: Stores, deletes: Deletes, old: readonly Segment[], fresh: Table) {
  const { columns, indexes } = fresh;
  const index = indexes.find(({ unique, keys }) => unique && keys.every(({ column }) => columns[column].notNull));
  if (!index) return undefined;
  const positions = index.keys.map(({ column }) => column);
  const moved = new Deletions(fresh.segments);
  for (const segment of old.filter(({ id }) => Object.hasOwn(deletes, id))) {
    const keys = await readRows(stores, segment, positions, positionsIn(deletes[segment.id]));
    const { rowIds } = await findRows(stores, fresh, index, keys);
    if (rowIds.length !== keys.length) return undefined;
    moved.add(rowIds);
  }
  return moved;
}

/**
 * The same rows after a change that rearranges the table, which it turns from `before` into `after`. Undefined if they
 * cannot be told there.
 */
export async function moveDeletes(
  stores: Stores,
  deletes: Deletes,
  { removed = [], added = [], keepsOrder }: RowsChange,
  before: Table,
  after: Table,
): Promise<Deletes | undefined> {
  const old = segmentsById(before, removed);
  const fresh = segmentsById(
    after,
    added.map(({ id }) => id),
  );
  if (rowCount({ segments: old }) !== rowCount({ segments: fresh })) return undefined;
  const moved = keepsOrder
    ? byRank(deletes, old, fresh)
    : await byKey(stores, deletes, old, { ...after, segments: fresh });
  const staying = Object.entries(deletes).filter(([id]) => !removed.includes(id));
  return moved && { ...Object.fromEntries(staying), ...moved.rowSets() };
}

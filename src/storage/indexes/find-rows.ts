import { setImmediate } from 'node:timers/promises';
import { type Batch, gatherBatch } from '../../vector/batch.js';
import { compareKeys, hasNullAt, type Keys } from '../../vector/compare-keys.js';
import { countLeading, gallop } from '../../vector/search.js';
import { deletedBits, hasBit } from '../delete-vector.js';
import { ROW_IDS_PER_SEGMENT } from '../row-ids.js';
import type { Index } from './definition.js';
import { directoryOf, type SegmentedTable } from './directory.js';
import { readKeys, type SortedKeys, type Stores } from './key-files.js';
import { keyOrder, toKeys } from './keys.js';

/** Pairs of a sought key's row number and a row that has the key. */
export interface FoundRows {
  readonly keyRows: Int32Array;
  /** As `withRowIds` would number the rows of the segments that were searched. */
  readonly rowIds: Float64Array;
}

/** Other requests get a turn after so many keys were tried. */
const KEYS_PER_TURN = 32_768;

/** Calls `visit` for each pair of equal keys. Each side gallops over the keys that the other lacks. */
function intersect(
  { keys: order }: Index,
  sought: Keys,
  [start, end]: readonly number[],
  { keys, rows }: SortedKeys,
  visit: (soughtRow: number, row: number) => void,
): void {
  let [at, rank] = [start, 0];
  const storedIsLess = (other: number) => compareKeys(order, keys, other, sought, at) < 0;
  const soughtIsLess = (other: number) => compareKeys(order, sought, other, keys, rank) < 0;
  while (at < end && rank < rows.length) {
    const difference = compareKeys(order, keys, rank, sought, at);
    if (difference < 0) {
      rank = gallop(rank + 1, rows.length, storedIsLess);
    } else if (difference > 0) {
      at = gallop(at + 1, end, soughtIsLess);
    } else {
      for (let tie = rank; tie < rows.length && compareKeys(order, keys, tie, sought, at) === 0; tie++)
        visit(at, rows[tie]);
      at++;
    }
  }
}

/**
 * Finds the live rows that have any of some keys. `values` has the index's columns, in the index's order and in their own
 * types. A key with a NULL matches nothing. The pairs come segment by segment, and within one in key order.
 */
export async function findRows(stores: Stores, table: SegmentedTable, index: Index, values: Batch): Promise<FoundRows> {
  const keys = toKeys(table, index, values);
  let order = keyOrder(index, keys);
  if (keys.columns.some(({ nulls }) => nulls)) order = order.filter((row) => !hasNullAt(keys.columns, row));
  const { columns: sought, length } = gatherBatch(keys, order);
  const directory = directoryOf(table, index);
  const keyRows: number[] = [];
  const rowIds: number[] = [];
  let tried = 0;
  for (const place of length > 0 ? directory.between(sought, 0, length - 1) : []) {
    const start = countLeading(length, (at) => compareKeys(index.keys, sought, at, directory.firsts, place) < 0);
    const end = countLeading(length, (at) => compareKeys(index.keys, sought, at, directory.lasts, place) <= 0);
    if (start === end) continue;
    const segment = table.segments[place];
    const deleted = deletedBits(segment);
    intersect(index, sought, [start, end], await readKeys(stores, table, index, segment), (at, row) => {
      if (deleted && hasBit(deleted, row)) return;
      keyRows.push(order[at]);
      rowIds.push(place * ROW_IDS_PER_SEGMENT + row);
    });
    tried += end - start;
    if (tried >= KEYS_PER_TURN) tried = await setImmediate(0);
  }
  return { keyRows: Int32Array.from(keyRows), rowIds: Float64Array.from(rowIds) };
}

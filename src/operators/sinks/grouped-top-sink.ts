import type { TopGroups } from '../../plan/physical.js';
import { formatDecimal } from '../../types/decimal.js';
import { type Batch, batchBytes, batchOf, gatherBatch, gatherColumn } from '../../vector/batch.js';
import { type Column, POWERS_OF_TEN, type TextColumn } from '../../vector/column.js';
import { withOwnText, withRoom } from '../../vector/column-builder.js';
import { GroupTable } from '../../vector/group-table.js';
import { ascending, type SortKey, sortOrder } from '../../vector/sort.js';
import { sharedKeys } from '../window/shared-keys.js';
import { RowBuffer } from './sink.js';

/** With fewer rows to drop than this, trimming is not yet worth its sort. */
const LEAST_SURPLUS = 1024;

/** The first six bytes of each text, as a number. */
function textPrefixes({ entries: { bytes, offsets }, values }: TextColumn): Float64Array {
  const prefixes = new Float64Array(values.length);
  for (let row = 0; row < values.length; row++) {
    const start = offsets[values[row]];
    const end = offsets[values[row] + 1];
    for (let at = start; at < start + 6; at++) prefixes[row] = prefixes[row] * 256 + (at < end ? bytes[at] : 0);
  }
  return prefixes;
}

/** A double for each value, in any form. A row with a greater one sorts later; equal ones tell nothing. */
function roughKeys(column: Column, { descending, nullsFirst }: SortKey): Float64Array {
  let keys: Float64Array;
  if (column.form === 'text') keys = textPrefixes(column);
  else if (column.form === 'wide') keys = Float64Array.from(column.values, (value) => Number(formatDecimal(value)));
  else keys = new Float64Array(column.values);
  const divisor = (column.form === 'narrow' ? POWERS_OF_TEN[column.scale] : 1) * (descending ? -1 : 1);
  const { nulls } = column;
  for (let row = 0; row < keys.length; row++) {
    if (nulls !== null && nulls[row] === 1) keys[row] = nullsFirst ? -Infinity : Infinity;
    else keys[row] = (keys[row] === keys[row] ? keys[row] : Infinity) / divisor;
  }
  return keys;
}

/** Of rows sorted by `keys`, the first `top` of each group, and with `withTies` their peers. */
function leaders(rows: Batch, keys: readonly SortKey[], top: number, { keyCount, withTies }: TopGroups): Int32Array {
  const order = sortOrder(rows, keys);
  const compared = keys.slice(0, withTies ? keys.length : keyCount);
  const sorted = batchOf(
    compared.map(({ column }) => gatherColumn(rows.columns[column], order)),
    rows.length,
  );
  const shared = sharedKeys(
    sorted,
    compared.map((_, column) => ascending(column)),
  );
  let count = 0;
  for (let at = 0, start = 0, rank = 0; at < order.length; at++) {
    if (shared[at] < keyCount) start = at;
    if (!withTies || shared[at] < keys.length) rank = at - start;
    if (rank < top) order[count++] = order[at];
  }
  return order.subarray(0, count);
}

/** Keeps the first `top` rows of each group. Once a group has that many, its worst one turns later rows away. */
export class GroupedTopSink extends RowBuffer {
  private readonly table = new GroupTable();
  /** For each group: how many rows it holds, and the greatest rough key among the first `top` of them. */
  private counts = new Int32Array(0);
  private cutoffs = new Float64Array(0);
  private rows = 0;
  /** Of the rows that came since the last trim, how many it might drop. */
  private surplus = 0;

  constructor(
    private readonly budget: number,
    private readonly keys: readonly SortKey[],
    private readonly top: number,
    private readonly groups: TopGroups,
  ) {
    super(budget, (rows) => gatherBatch(rows, leaders(rows, keys, top, groups)));
  }

  override add(batch: Batch): number {
    const selected = this.admit(batch);
    if (selected.length === 0) return batch.length;
    const taken = super.add(selected.length === batch.length ? batch : gatherBatch(batch, selected));
    this.rows += taken;
    if (taken < selected.length) return selected[taken];
    if (this.surplus >= Math.max(this.rows / 2, LEAST_SURPLUS)) this.trim();
    this.isFull ||= this.table.bytes >= this.budget;
    return batch.length;
  }

  /** Counts the rows that may be among the first of their groups, and returns them. */
  private admit(batch: Batch): Int32Array {
    const { keys, top } = this;
    const { keyCount, withTies } = this.groups;
    const groupKeys = keys.slice(0, keyCount).map(({ column }) => batch.columns[column]);
    const groups = keyCount > 0 ? this.table.assign(groupKeys, batch.length) : new Int32Array(batch.length);
    const counts = (this.counts = withRoom(this.counts, this.table.count + 1));
    const cutoffs = (this.cutoffs = withRoom(this.cutoffs, this.table.count + 1, -Infinity));
    const key = keys.at(keyCount);
    const rough = key ? roughKeys(batch.columns[key.column], key) : new Float64Array(batch.length);
    const admitsMore = key !== undefined || withTies;
    const selected = new Int32Array(batch.length);
    let count = 0;
    for (let row = 0; row < batch.length; row++) {
      const group = groups[row];
      if (counts[group] < top) {
        counts[group]++;
        if (rough[row] > cutoffs[group]) cutoffs[group] = rough[row];
      } else if (admitsMore && rough[row] <= cutoffs[group]) {
        this.surplus++;
      } else {
        continue;
      }
      selected[count++] = row;
    }
    return selected.subarray(0, count);
  }

  private trim(): void {
    const { columns, length } = this.finish();
    const best = batchOf(columns.map(withOwnText), length);
    this.keep(best, batchBytes(best));
    this.counts.fill(0);
    this.cutoffs.fill(-Infinity);
    this.admit(best);
    [this.rows, this.surplus] = [length, 0];
  }
}

import { literal } from '../../expressions/expression.js';
import type { KeyedCall } from '../../plan/physical.js';
import { sqlError } from '../../types/errors.js';
import { batchOf, gatherColumn } from '../../vector/batch.js';
import { type Column, type IntColumn, rowNumbers } from '../../vector/column.js';
import { concatBatches } from '../../vector/column-builder.js';
import { NO_ROW, type Slice, type Spans } from './slice.js';
import { computeColumn } from './totals.js';

const ONE = literal(1, 'integer');

/** The second argument of lag, lead and nth_value. */
function countsOf(slice: Slice, { args }: KeyedCall): IntColumn {
  return computeColumn(args.at(1) ?? ONE, slice.rows) as IntColumn;
}

/** lag and lead. */
export async function shiftedValues(slice: Slice, call: KeyedCall): Promise<Column> {
  const { starts, ends } = slice.groups(call.partitionKeys);
  const { values: offsets, nulls } = countsOf(slice, call);
  const sign = call.name === 'lag' ? -1 : 1;
  const { length } = slice;
  const rows = slice.rowNumbers();
  // Into the fetched values followed by the defaults.
  const choices = rowNumbers(length).slice();
  for (let row = 0; row < length; row++) {
    const target = rows[row] + sign * offsets[row];
    const isOutside = target < starts[row] || target >= ends[row];
    rows[row] = isOutside || nulls?.[row] ? NO_ROW : target;
    if (isOutside && !nulls?.[row]) choices[row] += length;
  }
  const values = await slice.fetch(call.args[0], rows);
  if (call.args.length < 3) return values;
  const both = [values, computeColumn(call.args[2], slice.rows)].map((column) => batchOf([column], length));
  return gatherColumn(concatBatches(both).columns[0], choices);
}

function lastRows(frame: readonly Spans[], rows: Float64Array): void {
  for (const { starts, ends } of frame) {
    for (let row = 0; row < rows.length; row++) if (ends[row] > starts[row]) rows[row] = ends[row] - 1;
  }
}

function nthRows(frame: readonly Spans[], { values: counts, nulls }: IntColumn, rows: Float64Array): void {
  for (let row = 0; row < rows.length; row++) {
    if (nulls?.[row]) continue;
    if (counts[row] <= 0) {
      throw sqlError('invalid_argument_for_nth_value_function', 'the second argument of nth_value must be above zero');
    }
    for (let part = 0, ahead = counts[row] - 1; part < frame.length && ahead >= 0; part++) {
      const { starts, ends } = frame[part];
      if (starts[row] + ahead < ends[row]) rows[row] = starts[row] + ahead;
      ahead -= ends[row] - starts[row];
    }
  }
}

/** first_value, last_value and nth_value. */
export function framedValues(slice: Slice, call: KeyedCall, frame: readonly Spans[]): Promise<Column> {
  const rows = new Float64Array(slice.length).fill(NO_ROW);
  if (call.name === 'last_value') lastRows(frame, rows);
  else nthRows(frame, countsOf(slice, call), rows);
  return slice.fetch(call.args[0], rows);
}

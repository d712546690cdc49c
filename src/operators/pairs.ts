import { columnsOf, type Expression, isTrue } from '../expressions/expression.js';
import { RowError } from '../expressions/row-error.js';
import { selectRows } from '../expressions/select.js';
import { rowsForStep } from '../expressions/step-size.js';
import type { JoinType } from '../plan/logical.js';
import { type Batch, batchOf, gatherBatch, gatherColumn, gatherInts, sliceColumn } from '../vector/batch.js';
import { type Column, intColumn, isCounting } from '../vector/column.js';

/** Row numbers of a join's two sides, in the order of the side that streams. -1 stands for NULLs. */
export interface Pairs {
  readonly probeRows: Int32Array;
  readonly tableRows: Int32Array;
  /** How many probe rows have had all their pairs. */
  readonly finished: number;
  /** How many pairs the probe row after those has had. */
  readonly tried: number;
}

/** Those of the next candidates that meet the condition. They stop before a pair that raises an error. */
export function matchPairs(
  condition: Expression,
  batchRows: number,
  candidates: (most: number) => Pairs,
  columnOf: (position: number, pairs: Pairs) => Column,
): Pairs {
  for (let most = batchRows; ;) {
    const pairs = candidates(most);
    const { probeRows, tableRows, finished, tried } = pairs;
    if (probeRows.length === 0 || isTrue(condition)) return pairs;
    const columns: Column[] = [];
    for (const position of columnsOf([condition])) columns[position] = columnOf(position, pairs);
    const batch = batchOf(columns, probeRows.length);
    most = rowsForStep(condition, batch);
    if (most < batch.length) continue;
    try {
      const kept = selectRows(condition, batch);
      if (kept.length === batch.length) return pairs;
      return { probeRows: gatherInts(probeRows, kept), tableRows: gatherInts(tableRows, kept), finished, tried };
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      if (error.row === 0 && probeRows[0] === 0) throw error.cause;
      most = error.row;
    }
  }
}

/** Adds, each in its place, those of the first `finished` probe rows that matched nothing. */
export function withUnmatched(
  matches: Pairs,
  finished: number,
  firstMatchedBefore: boolean,
  keepsMatches = true,
): Pairs {
  const probeRows = new Int32Array(matches.probeRows.length + finished);
  const tableRows = new Int32Array(probeRows.length);
  const step = Number(keepsMatches);
  let count = 0;
  for (let row = 0, at = 0; row <= finished; row++) {
    const first = at;
    for (; at < matches.probeRows.length && matches.probeRows[at] === row; at++, count += step) {
      probeRows[count] = row;
      tableRows[count] = matches.tableRows[at];
    }
    if (at > first || row === finished || (row === 0 && firstMatchedBefore)) continue;
    probeRows[count] = row;
    tableRows[count++] = -1;
  }
  return {
    probeRows: probeRows.subarray(0, count),
    tableRows: tableRows.subarray(0, count),
    finished,
    tried: matches.tried,
  };
}

/** A column of the side that streams, for some pairs. */
export function probeColumn(column: Column, { probeRows }: Pairs): Column {
  return isCounting(probeRows) ? sliceColumn(column, 0, probeRows.length) : gatherColumn(column, probeRows);
}

function rowsWith(flags: Int32Array, length: number, flip: number): Int32Array {
  const rows = new Int32Array(length);
  let count = 0;
  for (let row = 0; row < length; row++) {
    rows[count] = row;
    count += flags[row] ^ flip;
  }
  return rows.subarray(0, count);
}

/** What a semi, anti or mark join returns for the first `finished` probe rows, given which of them `found` a match. */
export function testedRows(
  { type, output }: { readonly type: JoinType; readonly output: readonly number[] },
  probe: Batch,
  found: Int32Array,
  finished: number,
): Batch {
  const columns = output.map((position) => sliceColumn(probe.columns.at(position) ?? intColumn(found), 0, finished));
  const rows = batchOf(columns, finished);
  return type === 'mark' ? rows : gatherBatch(rows, rowsWith(found, finished, Number(type === 'anti')));
}

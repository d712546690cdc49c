import { compareValues, type TypeName, TYPES } from '../types/sql-type.js';
import type { ColumnChunk, Table } from './table.js';

/** Orders the last value of an ascending chunk against the first of a later one. NaN if either is not recorded. */
export function compareEnds({ max }: ColumnChunk, { min }: ColumnChunk, type: TypeName): number {
  if (max === undefined || min === undefined) return NaN;
  return compareValues(TYPES[type].parse(max), TYPES[type].parse(min));
}

function measureRuns({ segments, columns }: Table, position: number): number | undefined {
  let longest = 1;
  // At least the length of the run that ends the segments so far.
  let open = 0;
  for (const [at, segment] of segments.entries()) {
    const chunk = segment.columns[position];
    if (!chunk.sorted) return undefined;
    const order = at === 0 ? -1 : compareEnds(segments[at - 1].columns[position], chunk, columns[position].type.name);
    if (!(order <= 0)) return undefined;
    const { firstRun, longestRun } = chunk.sorted;
    const first = firstRun + (order === 0 ? open : 0);
    longest = Math.max(longest, first, longestRun);
    open = firstRun === segment.rows ? first : longestRun;
  }
  return longest;
}

const runsByTable = new WeakMap<Table, readonly (number | undefined)[]>();

/** For each column that ascends through the whole table and has no NULL: a bound on how many rows share one value. */
export function longestRuns(table: Table): readonly (number | undefined)[] {
  const runs = runsByTable.get(table) ?? table.columns.map((_, position) => measureRuns(table, position));
  runsByTable.set(table, runs);
  return runs;
}

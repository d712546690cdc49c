import type { Table } from '../storage/table.js';
import { asNumber, isWhole, TYPES } from '../types/sql-type.js';

/** What is known or guessed of a column. A filter on other columns changes none of it. */
export interface ColumnFacts {
  readonly distinct: number;
  /** No more than this many of those values are left, since they came from so few rows. */
  readonly present?: number;
  readonly nullShare: number;
  /** The least and greatest values, for types that are numbers inside. */
  readonly range?: readonly [number, number];
}

/** How many values there are to choose from, if `rows` random choices gave `seen` different ones. */
function population(seen: number, rows: number): number {
  let [low, high] = [seen, rows * rows + 1];
  while (high > low * 1.05 && low > 0) {
    const middle = Math.sqrt(low * high);
    if (-middle * Math.expm1(-rows / middle) < seen) low = middle;
    else high = middle;
  }
  return low;
}

function summarize({ segments, columns }: Table, position: number): ColumnFacts {
  const type = TYPES[columns[position].type.name];
  const chunks = segments.map((segment) => ({ rows: segment.rows, ...segment.columns[position] }));
  const total = (of: (chunk: (typeof chunks)[number]) => number) => chunks.reduce((sum, chunk) => sum + of(chunk), 0);
  const nullShare =
    total(({ nulls }) => nulls) /
    Math.max(
      1,
      total(({ rows }) => rows),
    );
  const apart = Math.max(
    1,
    total(({ distinct }) => distinct),
  );
  const mixed = chunks.reduce(
    (most, { distinct, rows, nulls }) => Math.max(most, population(distinct, rows - nulls)),
    1,
  );
  const ranges = (type.storage === 'text' ? [] : chunks).flatMap(({ min, max }) => {
    const [low, high] = [min, max].map((text) => (text === undefined ? undefined : asNumber(type.parse(text))));
    return low === undefined || high === undefined ? [] : [{ low, high }];
  });
  if (ranges.length === 0) return { distinct: Math.min(apart, mixed), nullShare };
  const least = ranges.reduce((value, { low }) => Math.min(value, low), Infinity);
  const greatest = ranges.reduce((value, { high }) => Math.max(value, high), -Infinity);
  // Segments that each cover a small part of the range have few values in common.
  const overlap = Math.max(1, ranges.reduce((sum, { low, high }) => sum + high - low, 0) / (greatest - least || 1));
  const distinct = Math.min(
    apart,
    Math.max(mixed, apart / overlap),
    isWhole(columns[position].type.name) ? greatest - least + 1 : Infinity,
  );
  return { distinct: greatest === least ? 1 : distinct, nullShare, range: [least, greatest] };
}

const summaries = new WeakMap<Table, ColumnFacts[]>();

/** From the statistics of the table's segments. */
export function columnFacts(table: Table, position: number): ColumnFacts {
  const known = summaries.get(table) ?? [];
  summaries.set(table, known);
  return (known[position] ??= summarize(table, position));
}

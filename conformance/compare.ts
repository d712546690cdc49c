import type { Row } from '../test/support/engine.js';
import type { Column, Expectation, Result, Tie } from './transcript.js';

/** How far the numbers of a column may differ, as a share of their size. The order of additions is free. */
const TOLERANCES: Readonly<Record<string, number>> = { real: 1e-5, 'double precision': 1e-10 };
const FOREIGN_TOLERANCE = 1e-9;

function isClose(a: string | null, b: string | null, tolerance: number): boolean {
  if (a === b) return true;
  if (!a || !b || tolerance === 0) return false;
  const [x, y] = [Number(a), Number(b)];
  return Math.abs(x - y) <= tolerance * Math.min(Math.abs(x), Math.abs(y)) && Number.isFinite(x - y);
}

/** Whether each of `rows` can be paired with a row of its own in `pool`. */
function isDrawnFrom(rows: readonly Row[], pool: readonly Row[], tolerances: readonly number[]): boolean {
  const exactPart = (row: Row) => JSON.stringify(row.filter((_, at) => !tolerances[at]));
  const unused = new Map<string, Row[]>();
  for (const row of pool) {
    const key = exactPart(row);
    if (!unused.get(key)?.push(row)) unused.set(key, [row]);
  }
  return rows.every((row) => {
    const candidates = unused.get(exactPart(row)) ?? [];
    const found = candidates.findLastIndex((other) =>
      row.every((cell, at) => isClose(cell, other[at], tolerances[at] ?? 0)),
    );
    return found >= 0 && candidates.splice(found, 1).length > 0;
  });
}

/** Whether the rows are one of the answers that the ties allow. */
export function fits(rows: readonly Row[], { columns, ties, isForeign }: Expectation): boolean {
  const tolerances = columns.map(({ type }) => (isForeign ? FOREIGN_TOLERANCE : (TOLERANCES[type] ?? 0)));
  let end = 0;
  const isDrawn = ({ count, rows: pool }: Tie) => isDrawnFrom(rows.slice(end, (end += count)), pool, tolerances);
  return ties.every(isDrawn) && end === rows.length;
}

/**
 * One spelling for PostgreSQL's and Dogear's names of a type. Columns of type `name` are mirrored as text, and
 * Dogear's pg_typeof gives a varchar.
 */
function typeName({ type }: Column): string {
  return type
    .replace('character varying', 'varchar')
    .replace('bpchar', 'character')
    .replace(' without time zone', '')
    .replace(' with time zone', 'tz')
    .replace('regtype', 'varchar')
    .replace(/^name\b/, 'text');
}

function hasColumns({ columns }: Result, expected: Expectation): boolean {
  const isSame = (column: Column, at: number) =>
    column.name === columns[at].name && typeName(column) === typeName(columns[at]);
  return columns.length === expected.columns.length && (expected.isForeign === true || expected.columns.every(isSame));
}

type Blur = (cell: string | null) => string | null;

const KEEP: Blur = (cell) => cell;
/** What is left of an array or a joined string when the order of its parts is open. */
const ANAGRAM: Blur = (cell) => cell && [...cell].sort().join('');
const DROP: Blur = () => null;

/** Whether the rows have all that PostgreSQL's differing answers have in common: their count, and column by column. */
function fitsCommonPart(rows: readonly Row[], expected: Expectation, others: readonly (readonly Row[])[]): boolean {
  const allFit = (answers: typeof others, blurs: readonly Blur[]) => {
    const blurred = (some: readonly Row[]) => some.map((row) => row.map((cell, at) => blurs[at](cell)));
    const ties = expected.ties.map((tie) => ({ ...tie, rows: blurred(tie.rows) }));
    return answers.every((answer) => fits(blurred(answer), { ...expected, ties }));
  };
  const blurs = expected.columns.map(() => DROP);
  if (!allFit(others, blurs)) return true;
  for (const at of blurs.keys())
    blurs[at] = [KEEP, ANAGRAM].find((blur) => allFit(others, blurs.with(at, blur))) ?? DROP;
  return allFit([rows], blurs);
}

/** `open` is for a query that PostgreSQL itself answered in several ways, and only in what differed between those. */
export function compare(result: Result, expected: Expectation): 'agrees' | 'open' | 'wrong' {
  if (!hasColumns(result, expected)) return 'wrong';
  if (fits(result.rows, expected)) return 'agrees';
  return expected.others && fitsCommonPart(result.rows, expected, expected.others) ? 'open' : 'wrong';
}

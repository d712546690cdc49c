import { type Finding, type Outcome, OUTCOMES } from './replay/replayer.js';
import type { Query, Result } from './transcript.js';

export interface Checked extends Finding {
  readonly query: Query;
}

/** The outcomes of one file in one mode. */
export interface Run {
  readonly set: string;
  readonly name: string;
  readonly seconds: number;
  readonly checks: readonly Checked[];
}

/** The share of a set's queries that must agree, of all that PostgreSQL accepts. */
const FLOORS: Readonly<Record<string, number>> = { tpch: 1, tpcds: 1, sqllogictest: 0.999 };

const TALLIED: readonly Outcome[] = ['refused', 'failed', 'crashed', 'out of scope', 'accepted'];
const TALLY_LINES = 12;
const SHOWN_ROWS = 40;
const NAME_WIDTH = 54;

function count(checks: readonly Checked[], ...outcomes: Outcome[]): number {
  return checks.filter(({ outcome }) => outcomes.includes(outcome)).length;
}

function agreement(checks: readonly Checked[], ...leftOut: Outcome[]): [agreeing: number, all: number] {
  return [count(checks, 'agrees', 'open'), checks.length - count(checks, 'rejected', 'accepted', ...leftOut)];
}

function grouped<T>(items: readonly T[], keyOf: (item: T) => string): [string, T[]][] {
  return [...new Set(items.map(keyOf))].map((key) => [key, items.filter((item) => keyOf(item) === key)]);
}

function bySet(runs: readonly Run[]): Run[] {
  return grouped(runs, ({ set }) => set).map(([set, some]) => ({
    set,
    name: set,
    seconds: some.reduce((sum, { seconds }) => sum + seconds, 0),
    checks: some.flatMap(({ checks }) => checks),
  }));
}

const HEADINGS = ['  share', ...OUTCOMES, 'seconds'];

export const HEADER = ''.padEnd(NAME_WIDTH) + HEADINGS.join('  ');

export function tableLine({ name, checks, seconds }: Run): string {
  const [agreeing, all] = agreement(checks, 'out of scope');
  const share = all === 0 ? '' : `${(Math.floor((agreeing / all) * 10_000) / 100).toFixed(2)}%`;
  const cells = [share, ...OUTCOMES.map((outcome) => count(checks, outcome) || '.'), seconds.toFixed(1)];
  return name.padEnd(NAME_WIDTH) + cells.map((cell, at) => String(cell).padStart(HEADINGS[at].length)).join('  ');
}

function tallies({ name, checks }: Run, most: number): string[] {
  return TALLIED.flatMap((outcome) => {
    const messages = checks.flatMap((check) => (check.outcome === outcome ? (check.message ?? '').split('\n')[0] : []));
    const kinds = grouped(messages, (message) => message).sort((a, b) => b[1].length - a[1].length);
    if (kinds.length === 0) return [];
    const lines = kinds.slice(0, most).map(([message, { length }]) => `${String(length).padStart(7)}  ${message}`);
    return [
      `\n${name}, ${outcome}:`,
      ...lines,
      ...(kinds.length > most ? [`         and ${kinds.length - most} more kinds`] : []),
    ];
  });
}

export function summary(runs: readonly Run[], most = TALLY_LINES): string {
  const sets = bySet(runs);
  return [...sets.flatMap((set) => tallies(set, most)), '', HEADER, ...sets.map(tableLine)].join('\n');
}

function describeResult(system: string, { columns, rows }: Result): string[] {
  return [
    `-- ${system}: ${rows.length} rows of (${columns.map(({ name, type }) => `${name} ${type}`).join(', ')})`,
    ...rows.slice(0, SHOWN_ROWS).map((row) => JSON.stringify(row)),
  ];
}

function describeCheck(file: string, { query, outcome, message, result }: Checked): string {
  const { place, sql, verdict } = query;
  const lines = [`==== ${outcome}: ${file}:${place}`, `${sql};`, ...(message ? [`-- ${message}`] : [])];
  if (result && 'rows' in verdict) {
    const at = verdict.rows.findIndex((row, place) => JSON.stringify(row) !== JSON.stringify(result.rows[place]));
    if (at >= 0)
      lines.push(`-- Row ${at} is ${JSON.stringify(result.rows[at])} for ${JSON.stringify(verdict.rows[at])}`);
  }
  if ('rows' in verdict) lines.push(...describeResult('Expected', verdict));
  if (result) lines.push(...describeResult('Dogear', result));
  return lines.join('\n');
}

/** Every query that does not agree, with both answers, and then the tallies in full. */
export function fullReport(runs: readonly Run[]): string {
  const entries = runs.flatMap(({ name, checks }) =>
    checks
      .filter(({ outcome }) => outcome !== 'agrees' && outcome !== 'rejected')
      .map((check) => describeCheck(name, check)),
  );
  return `${entries.join('\n\n')}\n${summary(runs, Infinity)}\n`;
}

/** Why the run fails, if it does. */
export function shortfalls(runs: readonly Run[]): string[] {
  return bySet(runs).flatMap(({ set, checks }) => {
    const [agreeing, all] = agreement(checks);
    const floor = FLOORS[set.split(',')[0]] ?? 0;
    return [
      ...(['wrong', 'crashed'] as const).flatMap((bad) =>
        count(checks, bad) > 0 ? `${set}: ${count(checks, bad)} ${bad}` : [],
      ),
      ...(agreeing < all * floor ? [`${set}: ${agreeing} of ${all} agree, below ${floor * 100}%`] : []),
    ];
  });
}

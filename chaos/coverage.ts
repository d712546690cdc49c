import { EXPORT_KINDS, labelOf } from './exporting.js';
import type { Journal } from './journal.js';
import { QUERY_NAMES } from './paging.js';

/** The counts that are still too low for a run of so many faults to mean something. */
export function shortfalls({ counts }: Journal, faults: number): string[] {
  const least: [what: string, count: number][] = [
    ['pages', faults * 5],
    ['deadlines before a row (303)', 1],
    ['writes: INSERTs', faults / 2],
    ['writes: loads', faults / 5],
    ...['UPDATEs', 'DELETEs', 'upserts'].map((kind): [string, number] => [`writes: ${kind}`, faults / 10]),
    ['cursors read beyond the horizon', Math.floor(faults / 100)],
    ['requests during rolling restarts', 20],
    ...QUERY_NAMES.map((name): [string, number] => [`cursors finished: ${name}`, faults / 50]),
    ...EXPORT_KINDS.map((kind): [string, number] => [`exports equal: ${labelOf(kind)}`, faults / 100]),
  ];
  return least
    .filter(([what, count]) => (counts.get(what) ?? 0) < count)
    .map(([what, count]) => `${what} (${Math.ceil(count)} wanted)`);
}

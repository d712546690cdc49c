import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const read = (file: string) => readFileSync(path.join(import.meta.dirname, file), 'utf8');

export const TABLES_SQL = read('tables.sql');

/**
 * The queries of a file. Each ends with a semicolon at the end of a line, which one note may follow:
 *
 * - `-- error`: PostgreSQL must refuse it. Any other query must succeed there, so a typo cannot pass as agreement.
 * - `-- ties`: its ORDER BY leaves the order open. Any other outermost ORDER BY must be total.
 * - `-- approximate`: it adds floats, in an order that depends on the plan.
 * - `-- ["a", null]`: its parameters.
 */
export function readQueries(file: string) {
  const text = read(file).replace(/^--.*\n/gm, '');
  return Array.from(text.matchAll(/(\S[^]*?);(?: -- (.*))?$/gm), ([, sql, note = '']) => {
    let outermost = sql;
    while (/\([^()]*\)/.test(outermost)) outermost = outermost.replace(/\([^()]*\)/g, '');
    return {
      sql,
      params: note.startsWith('[') ? (JSON.parse(note) as (string | null)[]) : [],
      fails: note === 'error',
      isOrdered: outermost.includes('ORDER BY') && note !== 'ties',
      isApproximate: note === 'approximate',
    };
  });
}

export const CORPUS = readdirSync(path.join(import.meta.dirname, 'corpus')).map((file) => ({
  file,
  queries: readQueries(`corpus/${file}`),
}));

import { createReadStream } from 'node:fs';
import type { RangeVar } from 'libpg-query';
import { fits } from '../compare.js';
import { storedRows, type TpcQuery, type TpcTable } from '../read/tpc.js';
import { findAll, treeOf } from '../syntax.js';
import type { Expectation, Query, Transcript } from '../transcript.js';
import { DuckDb } from './duckdb.js';
import type { Session } from './session.js';
import { expectationOf } from './ties.js';

export async function loadPostgres(session: Session, tables: readonly TpcTable[]): Promise<void> {
  for (const { name, sql, csv } of tables) {
    await session.rows(sql);
    await session.copyIn(`COPY ${name} FROM STDIN (FORMAT csv, HEADER)`, createReadStream(csv.file));
  }
}

async function transcribe(
  tables: readonly TpcTable[],
  all: readonly TpcQuery[],
  expectation: (query: TpcQuery) => Promise<Expectation>,
): Promise<Transcript> {
  const queries: Query[] = [];
  for (const query of all) {
    const { number, sql } = query;
    const names = findAll<RangeVar>(treeOf(sql), 'RangeVar').map(({ relname }) => relname);
    const read = tables.flatMap(({ name }, at) => (names.includes(name) ? [[name, at] as const] : []));
    queries.push({ place: number, sql, tables: read, views: [], verdict: await expectation(query) });
  }
  return { tables, queries };
}

/** The stored answers, with the types and ties that only PostgreSQL can tell. */
export async function recordStoredAnswers(session: Session, tables: readonly TpcTable[], queries: readonly TpcQuery[]) {
  await loadPostgres(session, tables);
  await session.rows('ANALYZE; SET statement_timeout = 0');
  return transcribe(tables, queries, async (query) => {
    const expected = await expectationOf(query.sql, await session.result(query.sql), session.probe);
    const rows = storedRows(query);
    if (!fits(rows, expected)) throw new Error(`PostgreSQL does not give ${query.answer} from the generated tables`);
    return { ...expected, rows };
  });
}

export async function recordDuckDbAnswers(tables: readonly TpcTable[], queries: readonly TpcQuery[]) {
  const duckDb = await DuckDb.open();
  try {
    await duckDb.load(tables);
    return await transcribe(tables, queries, ({ sql }) => duckDb.expectation(sql));
  } finally {
    duckDb.close();
  }
}

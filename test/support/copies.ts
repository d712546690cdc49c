import pg from 'pg';
import { quoteIdentifier } from '../../src/functions/text/quoting.js';

/** A query for a table's rows as text, which PostgreSQL and Dogear must answer alike but for the order. */
export function printedRowsSql(table: string, columns: readonly string[]): string {
  return `SELECT ${columns.map((name, at) => `${quoteIdentifier(name)}::text AS c${at}`).join()} FROM ${table}`;
}

export function inAnyOrder(rows: readonly unknown[]): string[] {
  return rows.map((row) => JSON.stringify(row)).sort();
}

/** Runs statements on a connection of their own, and gives the rows of the last as arrays. */
export async function runOn(url: string, sql: string): Promise<unknown[][]> {
  const client = new pg.Client(url).on('error', () => undefined);
  await client.connect();
  try {
    const results = [await client.query<unknown[]>({ text: sql, rowMode: 'array' })].flat();
    return results[results.length - 1].rows;
  } finally {
    await client.end();
  }
}

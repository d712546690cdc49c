import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { join, JOIN_ORDER, SCAN } from '../dataset.js';
import { keysetPage, keysetSql, type Peer } from './peer.js';

/** Values stay the text that PostgreSQL sent, which is the least work for Node. */
export function createPool(url: string): pg.Pool {
  return new pg.Pool({
    connectionString: url,
    max: 16,
    idleTimeoutMillis: 0,
    types: { getTypeParser: () => (text: string) => text },
  });
}

/** Prepared keyset queries, with the JSON made by PostgreSQL and passed on unparsed. */
export function postgresKeyset(url: string, orders: string): Peer {
  const pool = createPool(url);
  return {
    async page(query, limit, cursor) {
      const { rows } = await pool.query<[string | null]>({
        name: `${query} ${limit} ${cursor === undefined}`,
        text: `SELECT json_agg(page) FROM (${keysetSql(query, limit, cursor === undefined, orders)}) page`,
        values: cursor?.split('_'),
        rowMode: 'array',
      });
      return keysetPage(query, rows[0][0]);
    },
  };
}

/** A connection and an open transaction for each reader. The JSON is made by Node or by PostgreSQL. */
export function postgresCursor(url: string, json: 'node' | 'postgres'): Peer {
  const pool = createPool(url);
  const readers = new Map<string, pg.PoolClient>();

  async function open(sql: string): Promise<string> {
    const client = await pool.connect();
    const select = json === 'node' ? sql : `SELECT row_to_json(result) AS json FROM (${sql}) result`;
    await client.query(`BEGIN; DECLARE reader NO SCROLL CURSOR FOR ${select}`);
    const id = randomUUID();
    readers.set(id, client);
    return id;
  }

  async function close(id: string): Promise<void> {
    const client = readers.get(id);
    readers.delete(id);
    await client?.query('COMMIT');
    client?.release();
  }

  return {
    close,
    async page(query, limit, cursor) {
      const id = cursor ?? (await open(query === 'scan' ? SCAN : `${join()} ${JOIN_ORDER}`));
      const client = readers.get(id);
      if (!client) throw new Error('the cursor is in another process');
      const { rows } = await client.query<{ json: string }>(`FETCH ${limit} FROM reader`);
      if (rows.length < limit) await close(id);
      const text = json === 'node' ? JSON.stringify(rows) : `[${rows.map((row) => row.json).join(',')}]`;
      return { rows: text, next: rows.length < limit ? null : id };
    },
  };
}

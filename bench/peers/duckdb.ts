import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { keysetPage, keysetSql, type Peer } from './peer.js';

/** Keyset queries on a pool of connections, with the JSON made by DuckDB. */
export async function duckDbKeyset(file: string): Promise<Peer> {
  const instance = await DuckDBInstance.create(file, { access_mode: 'READ_ONLY' });
  const idle: DuckDBConnection[] = [];
  return {
    async page(query, limit, cursor) {
      const connection = idle.pop() ?? (await instance.connect());
      const sql = `SELECT to_json(list(page))::text FROM (${keysetSql(query, limit, cursor === undefined)}) page`;
      const result = await connection.runAndReadAll(sql, cursor?.split('_'));
      idle.push(connection);
      return keysetPage(query, result.getRows()[0][0] as string | null);
    },
  };
}

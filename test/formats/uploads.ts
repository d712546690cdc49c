import { readFileSync } from 'node:fs';
import path from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { afterAll } from 'vitest';
import { MEDIA_TYPES } from '../../src/tables/file-readers.js';
import { removeFolder, scratchFolder } from '../support/processes.js';

/** Loads files of any format through a client. */
export function useUploads(dogear) {
  let tables = 0;
  const upload = (table, format, body, options = {}) =>
    dogear
      .post(`/v1/tables/${table}/rows`)
      .query(options)
      .type(MEDIA_TYPES[format][0])
      .serialize((bytes) => bytes)
      .send(body);

  /** A table's columns, and its rows as text. */
  async function contents(table) {
    const { columns } = (await dogear.get(`/v1/tables/${table}`).expect(200)).body;
    const rows = await dogear.rows(`SELECT ${columns.map(({ name }) => `"${name}"::text`)} FROM ${table}`);
    return { columns: columns.map(({ name, type }) => `${name} ${type}`).join(', '), rows };
  }

  /** What a file becomes as a new table. */
  async function loaded(format, body, options = {}) {
    const table = `loaded_${tables++}`;
    const { status, text } = await upload(table, format, body, options);
    if (status !== 200) throw new Error(text);
    return contents(table);
  }
  return { upload, contents, loaded };
}

/** Has DuckDB write the result of its own SQL as Parquet. */
export async function useParquetWriter() {
  const file = path.join(scratchFolder(), 'written.parquet');
  const instance = await DuckDBInstance.create(':memory:', { threads: '1' });
  const connection = await instance.connect();
  afterAll(() => {
    connection.closeSync();
    instance.closeSync();
    removeFolder(path.dirname(file));
  });
  return async (sql, options = '') => {
    await connection.run(`COPY (${sql}) TO '${file}' (FORMAT parquet${options})`);
    return readFileSync(file);
  };
}

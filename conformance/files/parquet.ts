import { deepStrictEqual, ok } from 'node:assert';
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import {
  DuckDBBlobValue,
  DuckDBInstance,
  DuckDBListValue,
  DuckDBMapValue,
  DuckDBStructValue,
  type DuckDBValue,
} from '@duckdb/node-api';
import type { FileCheck } from './check-files.js';

// Both sides are brought to one form: nested arrays and objects, with every scalar as text.

function fromDuckDb(value: DuckDBValue): unknown {
  if (value === null) return null;
  if (value instanceof DuckDBBlobValue) return `\\x${Buffer.from(value.bytes).toString('hex')}`;
  if (value instanceof DuckDBListValue) return value.items.map(fromDuckDb);
  if (value instanceof DuckDBMapValue)
    return Object.fromEntries(value.entries.map((entry) => [String(entry.key), fromDuckDb(entry.value)]));
  if (value instanceof DuckDBStructValue)
    return Object.fromEntries(Object.entries(value.entries).map(([key, each]) => [key, fromDuckDb(each)]));
  return String(value);
}

function fromDogear(value: unknown, type: string): unknown {
  if (value === null) return null;
  if (Array.isArray(value)) return value.map((each) => fromDogear(each, type));
  if (typeof value === 'object')
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, fromDogear(each, type)]));
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  if (type === 'FLOAT') return String(Math.fround(Number(text)));
  return type === 'TIMESTAMP' ? text.replace('T', ' ') : text;
}

/** The file's `_expect.csv` as text, or else the file as DuckDB reads it. */
async function expectedOf(file: string): Promise<{ types: string[]; rows: unknown[][] }> {
  const answer = file.replace(/\.parquet$/, '_expect.csv');
  const instance = await DuckDBInstance.create(':memory:');
  const connection = await instance.connect();
  try {
    const result = await (existsSync(answer)
      ? connection.runAndReadAll('FROM read_csv($1, header = true, all_varchar = true)', [answer])
      : connection.runAndReadAll('FROM read_parquet($1)', [file]));
    const rows = result.getRows().map((row) => row.map(fromDuckDb));
    return { types: result.columnTypes().map(String), rows };
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

/** apache/parquet-testing: files of several writers. */
export function parquetChecks(corpora: string): FileCheck[] {
  const folder = path.join(corpora, 'parquet');
  const names = readdirSync(folder).filter((name) => name.endsWith('.parquet'));
  return names.map((name) => ({
    name: `parquet/${name}`,
    file: path.join(folder, name),
    format: 'parquet',
    async check(read) {
      const { types, rows } = await expectedOf(path.join(folder, name));
      const loaded = (await read('*')) as object[];
      ok(rows.length > 0);
      deepStrictEqual(
        loaded.map((row) => Object.values(row).map((value, at) => fromDogear(value, types[at]))),
        rows,
      );
    },
  }));
}

import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { rowCount } from '../../src/storage/table.js';
import { load } from '../../src/tables/load.js';
import type { Service } from '../service.js';

/** `Sales 2024.csv` becomes `sales_2024`, which SQL can name without quotes. */
export function tableNameOf(file: string): string {
  return path
    .parse(file)
    .name.toLowerCase()
    .replace(/[^\p{L}\p{N}_]+/gu, '_');
}

async function sha256Of(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}

/** Makes a table of a file, unless that was done already. It never replaces rows that came from elsewhere. */
export async function loadFile({ catalog, writes }: Service, file: string): Promise<{ table: string; rows: number }> {
  if (/\.(json|ndjson|jsonl|parquet|arrow|xlsx?|gz|zip)$/i.test(file)) throw new Error('only CSV files can be loaded');
  const table = tableNameOf(file);
  const existing = (await catalog.latest()).tables.get(table);
  if (existing?.source && existing.source.sha256 === (await sha256Of(file))) return { table, rows: rowCount(existing) };
  if (existing && (!existing.source || existing.source.edited)) {
    throw new Error(`table ${table} has rows that did not come from this file; drop it, or rename the file`);
  }
  const { rows } = await load(writes, { table, format: 'csv', mode: 'recreate', bytes: createReadStream(file) });
  return { table, rows };
}

import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { rowCount } from '../../src/storage/table.js';
import { load, type LoadResult } from '../../src/tables/load.js';
import { loadOptionsSchema } from '../load-options.js';
import type { Service } from '../service.js';
import type { InputFile } from './input-files.js';

async function sha256Of(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}

/** Makes a table of a file, unless that was done with the same options. It never replaces rows that came from elsewhere. */
export async function loadFile(
  { catalog, writes }: Service,
  { path, options }: InputFile,
  table: string,
): Promise<Omit<LoadResult, 'columns'>> {
  const request = { ...loadOptionsSchema.parse(options), format: options.format, table, mode: 'recreate' } as const;
  const existing = (await catalog.latest()).tables.get(table);
  if (existing?.source?.options === JSON.stringify(request) && existing.source.sha256 === (await sha256Of(path)))
    return { rows: rowCount(existing), notes: [] };
  if (existing && (!existing.source || existing.source.edited)) {
    throw new Error(`table ${table} has rows that did not come from this file; drop it, or rename the file`);
  }
  return load(writes, { ...request, bytes: createReadStream(path, { highWaterMark: 2 ** 20 }) });
}

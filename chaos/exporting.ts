import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Compression, FileFormatName } from '../src/exports/file-formats.js';
import { type Client, parsed } from './client.js';
import { EXPORTED } from './dataset.js';

export interface ExportKind {
  readonly query: keyof typeof EXPORTED;
  readonly format: FileFormatName;
  readonly compression: Compression;
}

export const EXPORT_KINDS: readonly ExportKind[] = [
  { query: 'sort', format: 'ndjson', compression: 'gzip' },
  { query: 'sort', format: 'csv-raw', compression: 'none' },
  { query: 'sort', format: 'parquet', compression: 'none' },
  { query: 'sort', format: 'arrow', compression: 'none' },
  { query: 'aggregate', format: 'csv', compression: 'gzip' },
  { query: 'scan', format: 'ndjson', compression: 'none' },
  { query: 'scan', format: 'parquet', compression: 'none' },
];

const STALLED_MS = 180_000;

export function labelOf({ query, format, compression }: ExportKind): string {
  return `${query}.${format}${compression === 'gzip' ? '.gz' : ''}`;
}

/** Starts an export, waits for it, downloads it and deletes it. */
export async function exportFile(client: Client, kind: ExportKind): Promise<Buffer> {
  const { query, ...options } = kind;
  const body = { sql: EXPORTED[query], ...options };
  const { id } = parsed<{ id: string }>(
    await client.post('/v1/exports', body, { 'Idempotency-Key': randomUUID() }),
    202,
  );
  const path = `/v1/exports/${id}`;
  for (const start = performance.now(); ; await sleep(700)) {
    const reply = await client.send(path);
    const { status } = parsed<{ status: string }>(reply, 200);
    if (status === 'succeeded') break;
    if (status === 'failed' || performance.now() - start > STALLED_MS)
      throw new Error(`the export ${labelOf(kind)} did not succeed: ${String(reply.body)}`);
  }
  const download = await client.send(`${path}/download`);
  if (download.status !== 200) throw new Error(`a download gave ${download.status}: ${String(download.body)}`);
  // A retry finds that its first attempt has deleted the export.
  const { status } = await client.send(path, { method: 'DELETE' });
  if (status !== 204 && status !== 404) throw new Error(`deleting an export gave ${status}`);
  return download.body;
}

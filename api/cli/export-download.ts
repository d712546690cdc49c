import { rename } from 'node:fs/promises';
import type { ExportClient, RemoteExport, RemoteFile } from './export-client.js';
import { PartialFile } from './export-file.js';
import { Setback } from './server-client.js';

/** A part that arrives wrong this often will not come right. */
const ATTEMPTS_PER_PART = 3;

/** Goes on from what the file at `path` holds, until every part of it is verified. */
export async function downloadFile(
  client: ExportClient,
  route: string,
  { parts, bytes }: RemoteFile,
  path: string,
  onProgress: (bytes: number) => void,
): Promise<void> {
  const file = await PartialFile.open(path, parts);
  const mismatches = new Map<number, number>();
  let etag: string | null = null;

  const fetchRest = async () => {
    if (file.length === bytes) return;
    const headers = new Headers({ 'Accept-Encoding': 'identity' });
    if (file.length > 0) {
      etag ??= (await client.send(route, { method: 'HEAD', headers })).headers.get('ETag');
      headers.set('Range', `bytes=${file.length}-`);
      if (etag !== null) headers.set('If-Range', etag);
    }
    const response = await client.send(route, { headers });
    etag = response.headers.get('ETag');
    if (response.status !== 206) await file.clear();
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      if (!(await file.append(chunk))) {
        const count = (mismatches.get(file.length) ?? 0) + 1;
        mismatches.set(file.length, count);
        const message = `the part at byte ${file.length} does not match its checksum`;
        throw count < ATTEMPTS_PER_PART ? new Setback(message) : new Error(message);
      }
      onProgress(file.length);
    }
    if (file.length < bytes) throw new Setback('the download ended early');
  };

  try {
    onProgress(file.length);
    if (file.length > 0 && file.length < bytes) console.error(`Resuming the download at byte ${file.length}`);
    await client.persist(fetchRest, () => file.length);
    await file.handle.sync();
  } finally {
    await file.handle.close();
  }
}

/** Downloads into `OUTPUT.partial`, and renames that once it is whole. */
export async function downloadExport(
  client: ExportClient,
  ended: RemoteExport,
  output: string,
  onProgress: (bytes: number) => void,
): Promise<void> {
  const partial = `${output}.partial`;
  await downloadFile(client, `/${ended.id}/download`, ended, partial, onProgress);
  await rename(partial, output);
}

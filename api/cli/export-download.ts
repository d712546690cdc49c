import { rename } from 'node:fs/promises';
import { type ExportClient, type RemoteExport, Setback } from './export-client.js';
import { PartialFile } from './export-file.js';

/** A part that arrives wrong this often will not come right. */
const ATTEMPTS_PER_PART = 3;

/** Downloads into `OUTPUT.partial`, going on from what that holds, and renames it once every part is verified. */
export async function downloadExport(
  client: ExportClient,
  { id, parts, bytes }: RemoteExport,
  output: string,
  onProgress: (bytes: number) => void,
): Promise<void> {
  const route = `/${id}/download`;
  const partial = `${output}.partial`;
  const file = await PartialFile.open(partial, parts);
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
    if (file.length > 0) console.error(`Resuming the download at byte ${file.length}`);
    await client.persist(fetchRest, () => file.length);
    await file.handle.sync();
  } finally {
    await file.handle.close();
  }
  await rename(partial, output);
}

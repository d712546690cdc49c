import type { Request, Response } from 'express';
import { sha256 } from '../../src/exports/encode-part.js';
import type { Exports } from '../../src/exports/exports.js';
import { FILE_FORMATS } from '../../src/exports/file-formats.js';
import type { ExportDefinition, ExportFile } from '../../src/exports/records.js';
import { DogearError } from '../../src/types/errors.js';
import { Ticket } from './admission.js';
import { writeOut } from './write-out.js';

/** The one range of bytes to send, if not all. Several ranges, or one that cannot be read, get the whole file. */
function wantedRange(request: Request, response: Response, size: number, etag: string) {
  const header = request.get('Range');
  if (!header?.startsWith('bytes=') || (request.get('If-Range') ?? etag) !== etag) return undefined;
  // A suffix longer than the file means all of it, but Express calls it unsatisfiable.
  if (size > 0 && Number(/^bytes=-(\d+)$/.exec(header)?.[1]) > size) return { start: 0, end: size - 1 };
  const ranges = request.range(size, { combine: true });
  if (ranges === -1) {
    response.set('Content-Range', `bytes */${size}`);
    throw new DogearError('bad_range', `the range lies outside the file, which has ${size} bytes`);
  }
  return typeof ranges === 'object' && ranges.length === 1 ? ranges[0] : undefined;
}

/** Sends the file's parts end to end. Each is checked first, and a damaged one breaks the connection. */
export async function sendFile(
  exports: Exports,
  definition: ExportDefinition,
  { name, parts }: ExportFile,
  request: Request,
  response: Response,
): Promise<void> {
  const size = parts.reduce((sum, { bytes }) => sum + bytes, 0);
  const etag = `"${sha256(Buffer.from(parts.map((part) => part.sha256).join('')))}"`;
  const range = wantedRange(request, response, size, etag);
  const { start, end: last } = range ?? { start: 0, end: size - 1 };
  const begin = () => {
    if (response.headersSent) return;
    response.writeHead(range ? 206 : 200, {
      'Content-Type':
        definition.compression === 'gzip' ? 'application/gzip' : FILE_FORMATS[definition.format].mediaType,
      'Content-Length': last + 1 - start,
      'Content-Disposition': `attachment; filename="${name.replace('/data.', '.')}"`,
      'Accept-Ranges': 'bytes',
      'Cache-Control': 'private',
      ETag: etag,
      ...(range && { 'Content-Range': `bytes ${start}-${last}/${size}` }),
    });
  };

  Ticket.of(response).holdPage(2 * parts.reduce((largest, { bytes }) => Math.max(largest, bytes), 0));
  let offset = 0;
  let sending = Promise.resolve(true);
  for (const part of request.method === 'HEAD' ? [] : parts) {
    const first = offset;
    offset += part.bytes;
    if (offset <= start || first > last || response.destroyed) continue;
    // One part is read while the one before goes out.
    const [bytes] = await Promise.all([exports.readPart(definition, part), sending]);
    begin();
    sending = writeOut(response, bytes.subarray(Math.max(0, start - first), last + 1 - first));
  }
  await sending;
  begin();
  response.end();
}

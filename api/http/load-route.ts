import type { IRouter, Request } from 'express';
import { inflated } from '../../src/formats/gunzip.js';
import { LOAD_FORMATS, type LoadFormat, MEDIA_TYPES } from '../../src/tables/file-readers.js';
import { load } from '../../src/tables/load.js';
import { quoted, unsupported } from '../../src/types/errors.js';
import { loadOptionsSchema } from '../load-options.js';
import type { Service } from '../service.js';
import { fieldsOf, idempotencyKey, validated } from './input.js';
import { describeColumns } from './table-routes.js';

function formatOf(request: Request): LoadFormat {
  const mediaType = (request.get('Content-Type') ?? '').split(';')[0].trim().toLowerCase();
  const format = LOAD_FORMATS.find((known) => MEDIA_TYPES[known].includes(mediaType));
  if (format) return format;
  throw unsupported(`loading a file with Content-Type ${quoted(mediaType)}`, {
    hint: `Send the file's Content-Type, such as text/csv, or add ?format= with one of ${LOAD_FORMATS.join(', ')}.`,
  });
}

function bodyOf(request: Request): AsyncIterable<Uint8Array> {
  const encoding = (request.get('Content-Encoding') ?? 'identity').toLowerCase();
  if (!['identity', 'gzip', 'x-gzip'].includes(encoding))
    throw unsupported(`an upload with Content-Encoding ${quoted(encoding)}`, { hint: 'Use gzip.' });
  const bytes = request.iterator({ destroyOnReturn: false });
  return encoding === 'identity' ? bytes : inflated(bytes);
}

export function addLoadRoute(router: IRouter, { writes }: Service): void {
  router.post('/v1/tables/:name/rows', async (request, response) => {
    const options = validated(loadOptionsSchema, fieldsOf(request));
    const { snapshot, rows, columns, notes } = await load(writes, {
      ...options,
      table: request.params.name,
      format: options.format ?? formatOf(request),
      bytes: bodyOf(request),
      idempotencyKey: idempotencyKey(request),
    });
    response.json({ snapshot, row_count: rows, columns: describeColumns(columns), notes });
  });
}

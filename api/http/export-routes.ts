import type { IRouter } from 'express';
import type { ExportStatus } from '../../src/exports/exports.js';
import { FILE_FORMATS, type FileFormatName } from '../../src/exports/file-formats.js';
import type { ExportDefinition, Part, Split } from '../../src/exports/records.js';
import { DogearError } from '../../src/types/errors.js';
import type { Service } from '../service.js';
import { sendFile } from './download.js';
import { fieldsOf, idempotencyKey, oneOf, readBody, statementSchema, text, validated, wholeNumber } from './input.js';
import { LOCAL_CALLER } from './loopback.js';

const requestSchema = statementSchema.extend({
  snapshot: wholeNumber(0, Number.MAX_SAFE_INTEGER).optional(),
  format: oneOf(Object.keys(FILE_FORMATS) as FileFormatName[]).default('ndjson'),
  compression: oneOf(['gzip', 'none']).default('none'),
  partition_by: text.optional(),
  partitions_of: text.optional(),
});

function splitOf(column?: string, table?: string): Split | undefined {
  if (table === undefined) return column === undefined ? undefined : { column };
  if (column === undefined) return { table };
  throw new DogearError('bad_request', 'give "partition_by" or "partitions_of", not both');
}

function describeDefinition({ id, snapshot, format, compression, split, columns }: ExportDefinition) {
  return {
    id,
    snapshot,
    format,
    compression,
    ...(split && ('column' in split ? { partition_by: split.column } : { partitions_of: split.table })),
    columns: columns.map(({ name, type }) => ({ name, type })),
  };
}

function totalsOf(parts: readonly Part[]) {
  return {
    rows: parts.reduce((sum, { rows }) => sum + rows, 0),
    bytes: parts.reduce((sum, { bytes }) => sum + bytes, 0),
  };
}

function describePart({ rows, bytes, sha256 }: Part) {
  return { rows, bytes, sha256 };
}

function describeExport({ definition, status, parts, progress, expiresAt, error }: ExportStatus) {
  return {
    ...describeDefinition(definition),
    status,
    ...totalsOf(parts),
    progress,
    created_at: new Date(definition.createdAt).toISOString(),
    expires_at: expiresAt === null ? null : new Date(expiresAt).toISOString(),
    parts: definition.split ? [] : parts.map(describePart),
    error,
  };
}

function describeFiles({ definition, parts, files }: ExportStatus) {
  return {
    ...describeDefinition(definition),
    ...totalsOf(parts),
    files: files.map((file, number) => ({
      ...file,
      ...totalsOf(file.parts),
      url: `/v1/exports/${definition.id}/files/${number}`,
      parts: file.parts.map(describePart),
    })),
  };
}

export function addExportRoutes(router: IRouter, { exports }: Service): void {
  const succeeded = async (id: string) => {
    const found = await exports.get(id, LOCAL_CALLER);
    const { status, error } = found;
    if (status === 'succeeded') return found;
    throw new DogearError(
      'not_ready',
      error ? `the export has failed: ${error.detail}` : `the export is ${status}, not finished`,
    );
  };

  router
    .route('/v1/exports')
    .post(readBody, async (request, response) => {
      const {
        params,
        partition_by: column,
        partitions_of: table,
        ...rest
      } = validated(requestSchema, fieldsOf(request));
      const wanted = { ...rest, parameters: params, split: splitOf(column, table) };
      response.status(202).json(describeExport(await exports.create(LOCAL_CALLER, wanted, idempotencyKey(request))));
    })
    .get(async (_, response) => {
      response.json({ data: (await exports.list(LOCAL_CALLER)).map(describeExport) });
    });

  router
    .route('/v1/exports/:id')
    .get(async (request, response) => {
      response.json(describeExport(await exports.get(request.params.id, LOCAL_CALLER)));
    })
    .delete(async (request, response) => {
      await exports.remove(request.params.id, LOCAL_CALLER);
      response.status(204).end();
    });

  for (const action of ['pause', 'resume'] as const) {
    router.post(`/v1/exports/:id/${action}`, async (request, response) => {
      response.json(describeExport(await exports.setPaused(request.params.id, LOCAL_CALLER, action === 'pause')));
    });
  }

  router.get('/v1/exports/:id/download', async (request, response) => {
    const { definition, files } = await succeeded(request.params.id);
    if (definition.split)
      throw new DogearError(
        'bad_request',
        `the export is split into files, which /v1/exports/${definition.id}/manifest lists`,
      );
    await sendFile(exports, definition, files[0], request, response);
  });

  router.get('/v1/exports/:id/manifest', async (request, response) => {
    response.json(describeFiles(await succeeded(request.params.id)));
  });

  router.get('/v1/exports/:id/files/:number', async (request, response) => {
    const { id, number } = request.params;
    const { definition, files } = await succeeded(id);
    const file = /^\d+$/.test(number) && files.at(Number(number));
    if (!file) throw new DogearError('not_found', `the export has ${files.length} files, numbered from 0`);
    await sendFile(exports, definition, file, request, response);
  });
}

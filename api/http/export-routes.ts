import type { IRouter } from 'express';
import type { ExportStatus } from '../../src/exports/exports.js';
import { FILE_FORMATS, type FileFormatName } from '../../src/exports/file-formats.js';
import type { Service } from '../service.js';
import { sendExport } from './download.js';
import { fieldsOf, idempotencyKey, oneOf, readBody, statementSchema, validated, wholeNumber } from './input.js';
import { LOCAL_CALLER } from './loopback.js';

const requestSchema = statementSchema.extend({
  snapshot: wholeNumber(0, Number.MAX_SAFE_INTEGER).optional(),
  format: oneOf(Object.keys(FILE_FORMATS) as FileFormatName[]).default('ndjson'),
  compression: oneOf(['gzip', 'none']).default('none'),
});

function describeExport({ definition, status, parts, progress, expiresAt, error }: ExportStatus) {
  return {
    id: definition.id,
    status,
    snapshot: definition.snapshot,
    format: definition.format,
    compression: definition.compression,
    columns: definition.columns.map(({ name, type }) => ({ name, type })),
    rows: parts.reduce((sum, { rows }) => sum + rows, 0),
    bytes: parts.reduce((sum, { bytes }) => sum + bytes, 0),
    progress,
    created_at: new Date(definition.createdAt).toISOString(),
    expires_at: expiresAt === null ? null : new Date(expiresAt).toISOString(),
    parts: parts.map(({ rows, bytes, sha256 }) => ({ rows, bytes, sha256 })),
    error,
  };
}

export function addExportRoutes(router: IRouter, { exports }: Service): void {
  router
    .route('/v1/exports')
    .post(readBody, async (request, response) => {
      const { params: parameters, ...rest } = validated(requestSchema, fieldsOf(request));
      response
        .status(202)
        .json(describeExport(await exports.create(LOCAL_CALLER, { ...rest, parameters }, idempotencyKey(request))));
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
    await sendExport(exports, await exports.get(request.params.id, LOCAL_CALLER), request, response);
  });
}

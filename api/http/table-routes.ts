import type { IRouter, Request } from 'express';
import { z } from 'zod';
import { refuse } from '../../src/sql/parse.js';
import { relationsOf, type Snapshot } from '../../src/storage/snapshot.js';
import { rowCount, type Table, type TableColumn } from '../../src/storage/table.js';
import type { View } from '../../src/storage/view.js';
import { loadCsv } from '../../src/tables/load.js';
import { runStatements } from '../../src/tables/statements.js';
import { DogearError, quoted, unsupported } from '../../src/types/errors.js';
import { describeType } from '../../src/types/sql-type.js';
import type { Service } from '../service.js';
import { Ticket } from './admission.js';
import { fieldsOf, idempotencyKey, oneOf, readBody, statementSchema, validated } from './input.js';

const loadSchema = z.object({ mode: oneOf(['append', 'replace']).default('append') });

export function findTable({ tables, views }: Snapshot, name: string): Table | View {
  const table = tables.get(name) ?? views.get(name);
  if (!table) throw new DogearError('not_found', `there is no table ${quoted(name)}`);
  return table;
}

function describeColumns(columns: readonly TableColumn[]) {
  return columns.map(({ name, type }) => ({ name, type: describeType(type) }));
}

function describeTable(table: Table | View) {
  const isTable = 'segments' in table;
  return {
    name: table.name,
    kind: isTable ? 'table' : 'view',
    columns: describeColumns(table.columns),
    row_count: isTable ? rowCount(table) : null,
    partitions: [],
  };
}

function requireCsv(request: Request, format: unknown): void {
  const encoding = request.get('Content-Encoding') ?? 'identity';
  if (encoding !== 'identity') throw unsupported(`an upload with Content-Encoding ${quoted(encoding)}`);
  if (
    format === undefined
      ? /^text\/csv\b/i.test(request.get('Content-Type') ?? '')
      : format === 'csv' || format === 'csv-raw'
  )
    return;
  throw unsupported('loading anything but CSV', { hint: 'Send Content-Type: text/csv, or add ?format=csv.' });
}

/** The routes that list and write tables. */
export function addTableRoutes(router: IRouter, { catalog, writes }: Service): void {
  router.get('/v1/tables', async (_, response) => {
    response.json({ data: relationsOf(await catalog.latest()).map(describeTable) });
  });

  router.get('/v1/tables/:name', async (request, response) => {
    response.json(describeTable(findTable(await catalog.latest(), request.params.name)));
  });

  router.post('/v1/statements', readBody, async (request, response) => {
    const { sql, params } = validated(statementSchema, fieldsOf(request));
    const mustStop = () => response.destroyed || Ticket.of(response).isCrowdedOut();
    response.json(await runStatements({ ...writes, mustStop }, sql, params, idempotencyKey(request)));
  });

  router.post('/v1/tables/:name/rows', async (request, response) => {
    const fields = fieldsOf(request);
    refuse({ 'mode=upsert': fields.mode === 'upsert', 'a primary key': fields.key });
    requireCsv(request, fields.format);
    const { snapshot, rows, columns } = await loadCsv(writes, {
      table: request.params.name,
      mode: validated(loadSchema, fields).mode,
      bytes: request.iterator({ destroyOnReturn: false }),
      idempotencyKey: idempotencyKey(request),
    });
    response.json({ snapshot, row_count: rows, columns: describeColumns(columns) });
  });
}

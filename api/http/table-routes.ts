import type { IRouter } from 'express';
import { z } from 'zod';
import { relationsOf, type Snapshot } from '../../src/storage/snapshot.js';
import type { Table, TableColumn } from '../../src/storage/table.js';
import type { View } from '../../src/storage/view.js';
import { resultsAsJson } from '../../src/tables/statement-results.js';
import { runStatements } from '../../src/tables/statements.js';
import { DogearError, quoted } from '../../src/types/errors.js';
import { describeType } from '../../src/types/sql-type.js';
import type { Service } from '../service.js';
import { Ticket } from './admission.js';
import { describeRelation } from './describe-table.js';
import { fieldsOf, idempotencyKey, readBody, statementSchema, validated } from './input.js';
import { rowOptions } from './page-options.js';

const writeSchema = statementSchema.extend(z.object(rowOptions).partial().shape);

export function findTable({ tables, views }: Snapshot, name: string): Table | View {
  const table = tables.get(name) ?? views.get(name);
  if (!table) throw new DogearError('not_found', `there is no table ${quoted(name)}`);
  return table;
}

export function describeColumns(columns: readonly TableColumn[]) {
  return columns.map(({ name, type }) => ({ name, type: describeType(type) }));
}

function describeTable(table: Table | View) {
  return { ...describeRelation(table), partitions: [] };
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
    const { sql, params, ...options } = validated(writeSchema, fieldsOf(request));
    const mustStop = () => response.destroyed || Ticket.of(response).isCrowdedOut();
    const committed = await runStatements({ ...writes, mustStop }, sql, params, {
      ...options,
      idempotencyKey: idempotencyKey(request),
    });
    response.type('json').send(resultsAsJson(committed));
  });
}

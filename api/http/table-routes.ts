import type { IRouter } from 'express';
import { z } from 'zod';
import { findPartition } from '../../src/storage/partitions/relations.js';
import { relationsOf, type Snapshot } from '../../src/storage/snapshot.js';
import type { Table, TableColumn } from '../../src/storage/table.js';
import type { View } from '../../src/storage/view.js';
import { resultsAsJson } from '../../src/tables/statement-results.js';
import { runStatements } from '../../src/tables/statements.js';
import { DogearError, quoted } from '../../src/types/errors.js';
import { describeType } from '../../src/types/sql-type.js';
import type { Service } from '../service.js';
import { syncDescriber } from '../sync-status.js';
import { Ticket } from './admission.js';
import { describePartitioning } from './describe-partitions.js';
import { describeRelation } from './describe-table.js';
import { fieldsOf, idempotencyKey, readBody, statementSchema, validated } from './input.js';
import { rowOptions } from './page-options.js';

const writeSchema = statementSchema.extend(z.object(rowOptions).partial().shape);

export function findTable(snapshot: Snapshot, name: string): Table | View {
  const table = snapshot.tables.get(name) ?? snapshot.views.get(name);
  if (table) return table;
  const owner = findPartition(snapshot, name)?.table.name;
  const hint =
    owner && `It is a partition of ${quoted(owner)}: use that table's partitions, or its rows with partition=.`;
  throw new DogearError('not_found', `there is no table ${quoted(name)}`, { hint });
}

export function describeColumns(columns: readonly TableColumn[]) {
  return columns.map(({ name, type }) => ({ name, type: describeType(type) }));
}

async function describeTables({ runtime }: Service['writes'], snapshot: Snapshot, tables: readonly (Table | View)[]) {
  const syncOf = await syncDescriber(runtime, snapshot);
  return tables.map((table) => ({
    ...describeRelation(table),
    ...describePartitioning(snapshot, table),
    sync: syncOf(table),
  }));
}

/** The routes that list and write tables. */
export function addTableRoutes(router: IRouter, { catalog, writes }: Service): void {
  router.get('/v1/tables', async (_, response) => {
    const snapshot = await catalog.latest();
    response.json({ data: await describeTables(writes, snapshot, relationsOf(snapshot)) });
  });

  router.get('/v1/tables/:name', async (request, response) => {
    const snapshot = await catalog.latest();
    const [table] = await describeTables(writes, snapshot, [findTable(snapshot, request.params.name)]);
    response.json(table);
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

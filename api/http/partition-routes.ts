import type { IRouter } from 'express';
import { z } from 'zod';
import { findPartitions } from '../../src/storage/partitions/find.js';
import {
  findPartition,
  type FoundPartition,
  isPartitioned,
  keyedTable,
} from '../../src/storage/partitions/relations.js';
import type { Snapshot } from '../../src/storage/snapshot.js';
import { DogearError, quoted } from '../../src/types/errors.js';
import type { Service } from '../service.js';
import { describeLevel, describePartition } from './describe-partitions.js';
import { text, validated } from './input.js';
import { findTable } from './table-routes.js';

const VALUE_PREFIX = 'where.';

const searchSchema = z.record(z.string(), text);

export function requirePartition(snapshot: Snapshot, table: string, name: string): FoundPartition {
  findTable(snapshot, table);
  const found = findPartition(snapshot, name);
  if (found?.table.name === table) return found;
  throw new DogearError('not_found', `table ${quoted(table)} has no partition ${quoted(name)}`);
}

/** The routes that list and find a table's partitions. */
export function addPartitionRoutes(router: IRouter, { catalog }: Service): void {
  router.get('/v1/tables/:name/partitions', async (request, response) => {
    const { from, to, ...fields } = validated(searchSchema, { ...request.query }) as Record<string, string | undefined>;
    const values = new Map(
      Object.entries(fields).flatMap(([field, value = '']) =>
        field.startsWith(VALUE_PREFIX) ? [[field.slice(VALUE_PREFIX.length), value] as const] : [],
      ),
    );
    const snapshot = await catalog.latest();
    const table = findTable(snapshot, request.params.name);
    if (!('segments' in table) || !isPartitioned(table)) return void response.json({ data: [] });
    const shown = findPartitions(keyedTable(snapshot, table), { values, from, to });
    response.json({ data: describeLevel(snapshot, table, table.partitioning, shown) });
  });

  router.get('/v1/tables/:name/partitions/:partition', async (request, response) => {
    const snapshot = await catalog.latest();
    const { table, placed } = requirePartition(snapshot, request.params.name, request.params.partition);
    response.json(describePartition(snapshot, table, placed.partition.id));
  });
}

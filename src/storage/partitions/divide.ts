import { type Batch, gatherBatch } from '../../vector/batch.js';
import { rowNumbers } from '../../vector/column.js';
import type { TableDefinition } from '../table.js';
import { layoutOf } from './layout.js';
import { groupByPlace, NOWHERE, routeRows } from './route.js';

export interface Share {
  /** The id of the leaf that all the rows belong in, if there is one. */
  readonly partition?: number;
  readonly rows: Batch;
}

/** A partition's rows are worth a file of their own if they fill this much of a segment. */
const LEAST_SHARE = 1 / 5;

/** Sets apart the rows of each partition that has many of them, or all. The rest stay together, in their order. */
export function divideRows(table: TableDefinition, rows: Batch, segmentRows: number): Share[] {
  const { partitioning } = table;
  if (!partitioning || partitioning.follows) return [{ rows }];
  const { leaves } = layoutOf(partitioning);
  const places = routeRows(table, partitioning, rows.columns);
  const least = Math.min(rows.length, segmentRows * LEAST_SHARE);
  const large = groupByPlace(places).filter((group) => group.place !== NOWHERE && group.rows.length >= least);
  const pick = (chosen: Int32Array) => (chosen.length === rows.length ? rows : gatherBatch(rows, chosen));
  const shares = large.map((group) => ({ partition: leaves[group.place].partition.id, rows: pick(group.rows) }));
  const apart = new Set(large.map(({ place }) => place));
  const rest = apart.size === 0 ? rows : pick(rowNumbers(rows.length).filter((row) => !apart.has(places[row])));
  return [...shares, { rows: rest }];
}

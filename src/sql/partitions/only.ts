import type * as pg from 'libpg-query';
import { layoutOf } from '../../storage/partitions/layout.js';
import type { Table } from '../../storage/table.js';
import { refuse } from '../parse.js';

/** In PostgreSQL, ONLY leaves out a table's partitions, and so all its rows. */
export function refusingOnly({ inh }: pg.RangeVar, table: Table): Table {
  const { name, partitioning, partitionOf } = table;
  const isDivided =
    partitioning && (partitionOf === undefined || layoutOf(partitioning).byName.get(name)?.partition.level);
  refuse({ 'ONLY on a partitioned table': !inh && isDivided });
  return table;
}

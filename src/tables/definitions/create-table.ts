import type { NewPartitionedTable } from '../../sql/partitions/bind-partitioned-table.js';
import { insertQuery } from '../change-rows.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { withPartitioning } from '../partitions/new-table.js';
import { rewriteSegments } from '../upkeep/rewrite-segments.js';
import { withColumns, withConstraints } from './elements.js';
import { withClustering } from './keys.js';
import { type Design, isFree } from './names.js';

/** Returns the number of rows written. */
export async function createTable(
  environment: WriteEnvironment,
  draft: Draft,
  wanted: NewPartitionedTable,
): Promise<number> {
  const { name, columns, constraints, clusterBy, query } = wanted;
  if (!isFree(draft, name, wanted.ifNotExists)) return 0;
  let design: Design = { name, columns: [], indexes: [] };
  design = withConstraints(draft, withColumns(draft, design, columns), constraints);
  if (clusterBy) design = withClustering(draft, design, clusterBy);
  if (wanted.partitioning) design = withPartitioning(draft, design, wanted.partitioning);
  const table = draft.create(design);
  if (!query) return 0;
  const rows = await insertQuery(environment, draft, table, query);
  // Each segment is written in order, but only a sort of them all brings equal keys together.
  if (clusterBy && rows > environment.segmentRows) await rewriteSegments(environment, draft, name);
  return rows;
}

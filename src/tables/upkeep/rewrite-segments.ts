import { call } from '../../expressions/expression.js';
import { STORED_TEXT } from '../../functions/stored-text.js';
import { reference } from '../../plan/attribute.js';
import { scanOf } from '../../sql/from/bind-relation.js';
import { sortedBy } from '../../sql/select/ordering.js';
import { temporaryTable } from '../../storage/changes.js';
import { requireTable } from '../../storage/snapshot.js';
import { definitionOf, type Segment, type Table } from '../../storage/table.js';
import { TYPES } from '../../types/sql-type.js';
import type { Batch } from '../../vector/batch.js';
import { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { queryRows } from '../query-rows.js';
import { segmentSized } from '../segment-sized.js';
import { writeRowsOnThread } from '../write-rows-task.js';

/** The segments of each partition, in their order. */
export function byPartition(segments: readonly Segment[]): Segment[][] {
  const groups = new Map<number | undefined, Segment[]>();
  for (const segment of segments) {
    const group = groups.get(segment.partition);
    if (group) group.push(segment);
    else groups.set(segment.partition, [segment]);
  }
  return [...groups.values()];
}

/** The live rows of some segments, in the order of the clustering index or else in their own. */
export function rowsOf(environment: WriteEnvironment, draft: Draft, table: Table, segments: readonly Segment[]) {
  const { name, columns, indexes, clusteredBy } = table;
  // In this draft, which is never committed, the table is those segments and nothing else.
  const view = new Draft(environment.runtime.blobs, draft.base);
  for (const change of temporaryTable(name, { columns, segments })) view.apply(change);
  const scan = scanOf(requireTable(view.snapshot, name));
  const keys = indexes.find((index) => index.id === clusteredBy)?.keys ?? [];
  const order = keys.map(({ column, ...direction }) => {
    const value = reference(scan.columns[column]);
    return { ...direction, expression: TYPES[value.type].incomparable ? call(STORED_TEXT, value) : value };
  });
  return queryRows(environment, view, { ...scan, plan: sortedBy(scan.plan, order) });
}

/**
 * Writes rows of one partition in the order in which they come, a few segments at a time. The draft owns whatever was
 * written, even after a failure.
 */
export async function writeAll(
  environment: WriteEnvironment,
  draft: Draft,
  table: Table,
  partition: number | undefined,
  batches: AsyncIterable<Batch>,
) {
  const window = environment.budgets.threads;
  const plain = { ...definitionOf(table), checks: undefined, partitioning: undefined, clusteredBy: undefined };
  const writes: Promise<Segment[]>[] = [];
  try {
    for await (const rows of segmentSized(batches, environment.segmentRows)) {
      const write = writeRowsOnThread(environment, plain, rows);
      write.then((segments) => draft.own(segments)).catch(() => undefined);
      writes.push(write);
      await writes.at(-window);
    }
    return (await Promise.all(writes)).flat().map((segment, at, all): Segment => {
      const isFull = (at < all.length - 1 && segment.rows < environment.segmentRows) || undefined;
      return { ...segment, partition, isFull };
    });
  } finally {
    await Promise.allSettled(writes);
  }
}

/**
 * Writes the live rows of some of a table's segments anew, indexed by the definition that the draft has now.
 * The chosen rows of each partition take the place of the first of them, in the order that they had, or in that of the
 * clustering index. The caller says what the draft assumes of the table.
 */
export async function rewriteSegments(
  environment: WriteEnvironment,
  draft: Draft,
  name: string,
  isChosen: (segment: Segment) => boolean = () => true,
): Promise<void> {
  const table = requireTable(draft.snapshot, name);
  for (const segments of byPartition(table.segments.filter(isChosen))) {
    const rows = rowsOf(environment, draft, table, segments);
    const added = await writeAll(environment, draft, table, segments[0].partition, rows);
    const removed = segments.map(({ id }) => id);
    draft.apply({ kind: 'rows', name, added, before: removed[0], removed, rearranges: true });
  }
}

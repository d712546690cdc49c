import type { Catalog } from '../../storage/catalog.js';
import type { Change, RowsChange } from '../../storage/changes.js';
import { deletedBits, emptyBits, encodeRowSet, hasBit, withDeleted } from '../../storage/delete-vector.js';
import { ROW_IDS_PER_SEGMENT, withRowIds } from '../../storage/row-ids.js';
import type { Snapshot } from '../../storage/snapshot.js';
import { filesOf, liveRows, type Segment, type Table } from '../../storage/table.js';
import { LIMITS } from '../../types/limits.js';
import { type Batch, batchOf } from '../../vector/batch.js';
import { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { type Merge, MOST_MERGED } from './merge-policy.js';
import { rowsOf, writeAll } from './rewrite-segments.js';

/** A merge whose files are written. */
export interface Written {
  readonly sources: Merge;
  readonly added: readonly Segment[];
  /** In the order of the new rows, the row id of each among the sources. A very large merge keeps none. */
  readonly origins?: readonly Uint32Array[];
}

/** Too long for a column of a user's. */
const ORIGIN_COLUMN = 'origin'.padEnd(LIMITS.nameBytes + 1);

/** How often it tries for a slot of the log. */
const ATTEMPTS = 100;

/** Writes the live rows of the sources anew, in their own partition. */
export async function writeMerge(environment: WriteEnvironment, base: Snapshot, table: Table, sources: Merge) {
  const draft = new Draft(environment.runtime.blobs, base);
  const numbered = withRowIds({ ...table, segments: sources });
  const columns = [...table.columns, { ...numbered.columns[table.columns.length], name: ORIGIN_COLUMN }];
  const origins: Uint32Array[] | undefined = sources.length <= MOST_MERGED ? [] : undefined;
  async function* rows(): AsyncGenerator<Batch> {
    for await (const batch of rowsOf(environment, draft, { ...table, columns }, numbered.segments)) {
      origins?.push(new Uint32Array(batch.columns[table.columns.length].values as Float64Array));
      yield batchOf(batch.columns.slice(0, -1), batch.length);
    }
  }
  try {
    const added = await writeAll(environment, draft, table, sources[0].partition, rows());
    return { sources, added, origins } satisfies Written;
  } catch (error) {
    await draft.discard();
    throw error;
  }
}

export async function discardMerges({ runtime }: WriteEnvironment, merges: readonly Written[]): Promise<void> {
  const files = merges.flatMap(({ added }) => added.flatMap(filesOf));
  await Promise.allSettled(files.map((file) => runtime.blobs.delete(file)));
}

/** The new segments, less the rows that have left the sources. `now` has each source as it is, unless it has no row left. */
function withLaterDeletes(
  { added }: Written,
  origins: readonly Uint32Array[],
  now: (Segment | undefined)[],
): Segment[] {
  const deleted = now.map((segment) => segment && (deletedBits(segment) ?? emptyBits(segment)));
  let [piece, at] = [0, 0];
  return added.map((segment) => {
    const bits = emptyBits(segment);
    for (let row = 0; row < segment.rows; row++, at++) {
      while (at === origins[piece].length) [piece, at] = [piece + 1, 0];
      const origin = origins[piece][at];
      const source = deleted[Math.floor(origin / ROW_IDS_PER_SEGMENT)];
      if (!source || hasBit(source, origin % ROW_IDS_PER_SEGMENT)) bits[row >> 3] |= 1 << (row & 7);
    }
    return bits.some((byte) => byte !== 0) ? withDeleted(segment, encodeRowSet(bits)) : segment;
  });
}

/** The change that makes the merge in the table as it is now, if it can still be made. */
function changeFor(merge: Written, table: Table, present: ReadonlyMap<string, Segment>): RowsChange | undefined {
  const { sources, origins } = merge;
  const now = sources.map(({ id }) => present.get(id));
  if (now.some((segment) => segment && segment.partition !== sources[0].partition)) return undefined;
  const removed = now.flatMap((segment) => segment?.id ?? []);
  const isUntouched = now.every((segment, at) => segment && liveRows(segment) === liveRows(sources[at]));
  const added = isUntouched ? merge.added : origins && withLaterDeletes(merge, origins, now);
  if (!added || removed.length === 0) return undefined;
  const keepsOrder = table.clusteredBy === undefined || undefined;
  return { kind: 'rows', name: table.name, added, before: removed[0], removed, rearranges: true, keepsOrder };
}

/** Whether rows that were written for the table before this change may no longer fit it, or have moved. */
function spoils(change: Change, name: string, { sources }: Written): boolean {
  if (change.kind === 'view' || change.kind === 'count' || change.kind === 'sync') return false;
  if (change.kind === 'create') return change.definition.name === name;
  if (change.name !== name) return false;
  if (change.kind !== 'rows' || change.partitions?.dropped?.length) return true;
  return change.rearranges === true && sources.some(({ id }) => change.removed?.includes(id));
}

/**
 * Commits merges that were written for the table at `base`, with the deletes that have come since, so that no writer can
 * starve them. Returns those that it committed; the others are certainly not.
 */
export async function commitMerges(catalog: Catalog, base: Snapshot, name: string, written: readonly Written[]) {
  let [merges, seen] = [written, base.number];
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const latest = await catalog.latest();
    while (seen < latest.number) {
      const changes = await catalog.changesOf(++seen);
      if (!changes) return [];
      merges = merges.filter((merge) => !changes.some((change) => spoils(change, name, merge)));
    }
    const table = latest.tables.get(name);
    if (!table) return [];
    const present = new Map(table.segments.map((segment) => [segment.id, segment]));
    const changes = merges.map((merge) => changeFor(merge, table, present));
    merges = merges.filter((_, at) => changes[at]);
    if (
      merges.length === 0 ||
      (await catalog.commit(
        latest,
        changes.flatMap((change) => change ?? []),
      ))
    )
      return merges;
  }
  return [];
}

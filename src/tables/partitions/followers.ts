import type { RowsChange } from '../../storage/changes.js';
import { decodeRowSet, emptyBits, encodeRowSet, hasBit, livePositions } from '../../storage/delete-vector.js';
import type { Reference } from '../../storage/partitions/definition.js';
import { partitionHashes } from '../../storage/partitions/hash.js';
import { followersOf, type Partitioned } from '../../storage/partitions/relations.js';
import { NOWHERE } from '../../storage/partitions/route.js';
import { requireTable } from '../../storage/snapshot.js';
import type { Segment, Table } from '../../storage/table.js';
import { type Batch, gatherBatch, gatherInts } from '../../vector/batch.js';
import { rowNumbers } from '../../vector/column.js';
import type { Draft } from '../draft.js';
import { takeTurn, type WriteEnvironment } from '../environment.js';
import { dropViewsOnLost } from './lost-partitions.js';
import { mirrorEdit } from './mirror.js';
import { parentKey, ParentRows } from './parent-rows.js';
import { readOnce } from './read-once.js';
import { Scatter } from './scatter.js';
import { keyText, stillReferenced } from './violations.js';

/** What becomes of rows whose parent is gone. A parent whose key was changed is never a reason to delete them. */
export type Orphans = 'refuse' | 'as declared' | 'cascade';

/** What a change did to the rows of a parent. */
interface Departures {
  /** Ids of leaves that some rows left, for another leaf or for good. */
  readonly left: Set<number | undefined>;
  /** Ids of leaves whose rows are all gone for good. */
  readonly emptied: Set<number | undefined>;
  /** A bit is set for the hash of each key that left. Other keys can share it. */
  readonly hashes: Uint8Array;
}

const HASH_BITS = 2 ** 20;

function hashesOf(table: Table, positions: readonly number[], keys: Batch): Int32Array {
  const types = positions.map((position) => table.columns[position].type.name);
  return partitionHashes(keys.columns, types, 0).map((hash) => hash % HASH_BITS);
}

async function findDepartures(
  environment: WriteEnvironment,
  before: Table,
  after: Table,
  { added = [], removed, deleted = {} }: RowsChange,
): Promise<Departures> {
  const departures: Departures = { left: new Set(), emptied: new Set(), hashes: new Uint8Array(HASH_BITS / 8) };
  const [gone, inhabited] = [new Set(removed), new Set(after.segments.map(({ partition }) => partition))];
  // Keys are unique, so a key that was deleted and is still there is among the added rows.
  const arrivals = new ParentRows(environment, { ...after, segments: added });
  const positions = parentKey(before).keys.map(({ column }) => column);
  for (const segment of before.segments) {
    if (!gone.has(segment.id) && !Object.hasOwn(deleted, segment.id)) continue;
    if (added.length === 0 && !inhabited.has(segment.partition)) {
      departures.emptied.add(segment.partition);
      continue;
    }
    const bits = gone.has(segment.id) ? undefined : decodeRowSet(deleted[segment.id]);
    const rows = bits && rowNumbers(segment.rows).filter((row) => hasBit(bits, row));
    const keys = await readOnce(environment.runtime, segment, positions, rows);
    const [partitions, hashes] = [await arrivals.partitionsOf(keys), hashesOf(before, positions, keys)];
    for (let row = 0; row < hashes.length; row++) {
      if (partitions[row] === segment.partition) continue;
      departures.left.add(segment.partition);
      departures.hashes[hashes[row] >> 3] |= 1 << (hashes[row] & 7);
    }
    await takeTurn(environment);
  }
  return departures;
}

/** The change that puts a child's rows where their parents are now. */
async function followRows(
  environment: WriteEnvironment,
  draft: Draft,
  [parent, child]: readonly [Table, Partitioned],
  { left, emptied, hashes }: Departures,
  mayDelete: boolean,
): Promise<RowsChange> {
  const follows = child.partitioning.follows as Reference;
  const parents = new ParentRows(environment, parent);
  const removed = child.segments.filter(({ partition }) => emptied.has(partition)).map(({ id }) => id);
  if (removed.length > 0 && !mayDelete)
    throw stillReferenced(child.name, follows, parent.name, 'rows that refer to it');
  const deleted: Record<string, string> = {};
  let orphaned = removed.length;

  const follow = async (segment: Segment, scatter: Scatter) => {
    const stored = await readOnce(environment.runtime, segment, follows.columns, rowNumbers(segment.rows));
    const own = hashesOf(child, follows.columns, stored);
    const suspects = livePositions(segment).filter((row) => hasBit(hashes, own[row]));
    const keys = gatherBatch(stored, suspects);
    const partitions = await parents.partitionsOf(keys);
    const orphan = partitions.indexOf(NOWHERE);
    if (orphan >= 0 && !mayDelete)
      throw stillReferenced(child.name, follows, parent.name, keyText(child, follows.columns, keys.columns, orphan));
    const leaving = rowNumbers(suspects.length).filter((at) => partitions[at] !== segment.partition);
    if (leaving.length === 0) return;
    const bits = emptyBits(segment);
    for (const row of gatherInts(suspects, leaving)) bits[row >> 3] |= 1 << (row & 7);
    deleted[segment.id] = encodeRowSet(bits);
    const moving = leaving.filter((at) => partitions[at] !== NOWHERE);
    orphaned += leaving.length - moving.length;
    if (moving.length === 0) return;
    const rows = await readOnce(environment.runtime, segment, undefined, gatherInts(suspects, moving));
    await scatter.add(rows, gatherInts(partitions, moving));
  };

  const added = await Scatter.write(environment, draft, child, async (scatter) => {
    for (const segment of child.segments.filter(({ partition }) => left.has(partition))) {
      await follow(segment, scatter);
      await takeTurn(environment);
    }
  });
  const change: RowsChange = { kind: 'rows', name: child.name, added, removed, deleted };
  return orphaned > 0 ? change : { ...change, rearranges: true, crossesPartitions: added.length > 0 || undefined };
}

/** The tables that follow this one. The draft assumes that no other comes to. */
export function followers(draft: Draft, table: Table): Partitioned[] {
  if (table.partitioning) draft.assumeSame((snapshot) => followersOf(snapshot, table).map(({ id }) => id));
  return followersOf(draft.snapshot, table);
}

/**
 * Call it once the draft has a change to the table `before`. The tables that follow it, and those that follow them, get
 * its new partitions, and each of their rows again lies in the partition of its parent.
 */
export async function carryOver(
  environment: WriteEnvironment,
  draft: Draft,
  before: Table,
  change: RowsChange,
  orphans: Orphans = 'refuse',
): Promise<void> {
  const takesRows = (change.removed?.length ?? 0) + Object.keys(change.deleted ?? {}).length > 0;
  const children = takesRows || change.partitions ? followers(draft, before) : [];
  if (children.length === 0) return;
  const parent = requireTable(draft.snapshot, before.name);
  const departures = await findDepartures(environment, before, parent, change);
  const movesRows = departures.left.size + departures.emptied.size > 0;
  if (!movesRows && !change.partitions) return;
  for (const child of children) {
    draft.table(child.name, movesRows ? 'rows' : 'identity');
    const isCascade = child.partitioning.follows?.onDelete === 'cascade';
    const mayDelete = orphans === 'cascade' || (orphans === 'as declared' && isCascade);
    const own: RowsChange = {
      ...(await followRows(environment, draft, [parent, child], departures, mayDelete)),
      partitions: change.partitions && mirrorEdit(draft, parent.name, child, change.partitions),
    };
    if (!own.partitions && own.removed?.length === 0 && Object.keys(own.deleted ?? {}).length === 0) continue;
    draft.apply(own);
    if (own.partitions?.dropped?.length) dropViewsOnLost(draft, child, orphans === 'cascade');
    await carryOver(environment, draft, child, own, orphans);
  }
}

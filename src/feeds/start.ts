import type { Catalog } from '../storage/catalog.js';
import { findPartition } from '../storage/partitions/relations.js';
import { relationsOf, type Snapshot } from '../storage/snapshot.js';
import type { Table } from '../storage/table.js';
import { lastPassing } from '../tables/upkeep/horizon.js';
import { DogearError, quoted, sqlError } from '../types/errors.js';
import { feedEnded, fellBehind } from './feed.js';

export interface Start {
  readonly name: string;
  /** The snapshot whose rows come first. */
  readonly snapshot?: number;
  /** The snapshot that the reader has already. */
  readonly since?: number;
}

function followedTable(snapshot: Snapshot, name: string): Table {
  const relation = relationsOf(snapshot).find((each) => each.name === name);
  if (relation && 'segments' in relation) return relation;
  if (relation) {
    throw sqlError('wrong_object_type', `${quoted(name)} is a plain view, which has no change feed`, {
      hint: 'Create it as a MATERIALIZED VIEW.',
    });
  }
  const owner = findPartition(snapshot, name)?.table.name;
  const hint = owner && `It is a partition of ${quoted(owner)}: follow that table.`;
  throw new DogearError('not_found', `there is no table ${quoted(name)}`, { hint });
}

/** Undefined before it was created, and while it was hidden for its first copy from PostgreSQL. */
function listedIn(snapshot: Snapshot, { id }: Table): Table | undefined {
  return relationsOf(snapshot).find((each): each is Table => 'id' in each && each.id === id);
}

/** The snapshot after which a new feed's changes begin, and the table as it was then. */
export async function findStart(
  catalog: Catalog,
  { name, snapshot, since }: Start,
): Promise<{ table: Table; snapshot: number; hasFirstRows: boolean }> {
  const present = await catalog.atOrLatest(snapshot);
  const table = followedTable(present, name);
  if (since === undefined) return { table, snapshot: present.number, hasFirstRows: true };
  if (since < catalog.horizon) throw fellBehind(since);
  const earlier = await catalog.at(since);
  if ((earlier.tables.get(name) ?? table).id !== table.id)
    throw feedEnded(`${quoted(name)} was replaced by another table after snapshot ${since}`);
  const then = listedIn(earlier, table);
  if (then) return { table: then, snapshot: since, hasFirstRows: false };
  // A younger table's first change is the rows that it was created with.
  const tableAt = async (number: number) => listedIn(await catalog.at(number), table);
  const created = (await lastPassing(since, present.number, async (number) => !(await tableAt(number)))) + 1;
  return { table: (await tableAt(created)) ?? table, snapshot: created, hasFirstRows: true };
}

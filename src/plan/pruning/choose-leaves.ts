import { keyTypes } from '../../storage/partitions/bounds.js';
import type { Level, Partitioning } from '../../storage/partitions/definition.js';
import { layoutOf, partitionColumns } from '../../storage/partitions/layout.js';
import type { TableDefinition } from '../../storage/table.js';
import type { Bound, Followed } from './bounds.js';
import { type Test, testOf } from './extents.js';
import { hashPlaces } from './hash-places.js';
import { type Box, hullOf, keySpaceOf } from './key-space.js';

type ExtentOf = Parameters<Test>[0];

/** Calls `found` for each box that may have a key that passes. Runs of boxes that cannot are passed over at once. */
function searchBoxes(
  table: TableDefinition,
  level: Level,
  mayPass: Test,
  outer: ExtentOf,
  found: (place: number, within: ExtentOf) => void,
): void {
  const { ordered, withNulls } = keySpaceOf(level, keyTypes(table, level));
  const inside = (extents: Box['extents']) => (column: number) => {
    const at = level.columns.indexOf(column);
    return (at < 0 ? undefined : extents[at]) ?? outer(column);
  };
  const tryBox = ({ place, extents }: Box) => {
    if (mayPass(inside(extents))) found(place, inside(extents));
  };
  const search = (start: number, end: number): void => {
    if (end - start <= 2) return ordered.slice(start, end).forEach(tryBox);
    if (!mayPass(inside([hullOf(ordered[start], ordered[end - 1])]))) return;
    search(start, (start + end) >> 1);
    search((start + end) >> 1, end);
  };
  search(0, ordered.length);
  withNulls.forEach(tryBox);
}

function columnsOf(bounds: readonly Bound[]): number[] {
  return bounds.flatMap((bound) => (bound.test === 'or' ? bound.branches.flatMap(columnsOf) : bound.column));
}

const wholes = new WeakMap<Partitioning, { readonly columns: readonly number[]; readonly leaves: readonly number[] }>();

/** Kept, so that a query that prunes nothing does no work for each partition. */
function wholeOf(partitioning: Partitioning) {
  const whole = wholes.get(partitioning) ?? {
    columns: partitionColumns(partitioning),
    leaves: [...layoutOf(partitioning).leaves.keys()],
  };
  wholes.set(partitioning, whole);
  return whole;
}

function ownLeaves({ table, bounds }: Followed): readonly number[] {
  const { partitioning } = table;
  if (!partitioning) return [];
  const { byId, byName, leaves } = layoutOf(partitioning);
  const bounded = new Set(columnsOf(bounds));
  // A partition that is read by its name is a table with the whole partitioning.
  const named = byName.get(table.name);
  const whole = wholeOf(partitioning);
  if (!whole.columns.some((column) => bounded.has(column)))
    return named ? whole.leaves.slice(named.start, named.end) : whole.leaves;
  const mayPass = testOf(bounds);
  const places = new Set<number>();
  const visit = (level: Level, depth: number, outer: ExtentOf): void => {
    const found = (place: number, within = outer) => {
      const { id, level: below } = level.partitions[place];
      if (below) visit(below, depth + 1, within);
      else places.add(byId.get(id)?.start as number);
    };
    if (!level.columns.some((column) => bounded.has(column))) level.partitions.forEach((_, place) => found(place));
    else if (level.method !== 'hash') searchBoxes(table, level, mayPass, outer, found);
    else for (const place of hashPlaces(level, keyTypes(table, level), depth, bounds)) found(place);
  };
  visit(partitioning, 0, () => undefined);
  const { start, end } = named ?? { start: 0, end: leaves.length };
  return [...places].filter((place) => place >= start && place < end).sort((a, b) => a - b);
}

/** The places, in order, of the leaf partitions that may have a row within the bounds. */
export function chooseLeaves(
  table: TableDefinition,
  bounds: readonly Bound[],
  followed: readonly Followed[] = [],
): readonly number[] {
  return followed.reduce((places, other) => {
    const kept = new Set(ownLeaves(other));
    return places.filter((place) => kept.has(place));
  }, ownLeaves({ table, bounds }));
}

import { quoted, sqlError } from '../../types/errors.js';
import type { TypeName } from '../../types/sql-type.js';
import { compareText } from '../../types/text.js';
import type { TableDefinition } from '../table.js';
import { compareKeys, keyTypes, listKeys, parseRange } from './bounds.js';
import type { Bound, Level, Partition, PartitionEdit } from './definition.js';

/** A table's own level, or that of the partition with the id `under`. */
export interface Site {
  readonly level: Level;
  readonly under?: number;
}

function compareListKeys(a: string | null, b: string | null): number {
  return a === null || b === null ? Number(a === null) - Number(b === null) : compareText(a, b);
}

/** Lists go by their least values, hashes by their remainders. */
function compareBounds(a: Bound, b: Bound, types: readonly TypeName[]): number {
  if (a.kind === 'range' && b.kind === 'range')
    return compareKeys(parseRange(a, types).from, parseRange(b, types).from);
  if (a.kind === 'hash' && b.kind === 'hash') return a.remainder - b.remainder;
  if (a.kind !== 'list' || b.kind !== 'list') return Number(a.kind === 'default') - Number(b.kind === 'default');
  const [x, y] = [a, b].map((bound) =>
    listKeys(bound, types[0]).reduce((least, key) => (compareListKeys(key, least) < 0 ? key : least)),
  );
  return compareListKeys(x, y);
}

/** The greatest modulus. */
function checkModuli(partitions: readonly Partition[]): number {
  const moduli = new Set(partitions.map(({ bound }) => (bound.kind === 'hash' ? bound.modulus : 1)));
  return [...moduli]
    .sort((a, b) => a - b)
    .reduce((smaller, modulus) => {
      if (modulus % smaller === 0) return modulus;
      const message = 'every hash partition modulus must be a factor of the next larger modulus';
      throw sqlError('invalid_object_definition', `${message}, and ${smaller} is not one of ${modulus}`);
    }, 1);
}

/** Two of the sorted partitions that would both hold some key. */
function findOverlap(sorted: readonly Partition[], types: readonly TypeName[]): Partition[] | undefined {
  const greatest = checkModuli(sorted);
  const owners = new Map<unknown, Partition>();
  for (const [at, partition] of sorted.entries()) {
    const { bound } = partition;
    const before = at > 0 ? sorted[at - 1].bound : undefined;
    if (bound.kind === 'range') {
      if (before?.kind === 'range' && compareKeys(parseRange(before, types).to, parseRange(bound, types).from) > 0)
        return [sorted[at - 1], partition];
      continue;
    }
    const claims =
      bound.kind === 'hash'
        ? Array.from({ length: greatest / bound.modulus }, (_, turn) => bound.remainder + turn * bound.modulus)
        : bound.kind === 'list'
          ? listKeys(bound, types[0])
          : [undefined];
    for (const claim of claims) {
      const owner = owners.get(claim) ?? partition;
      if (owner !== partition) return [owner, partition];
      owners.set(claim, partition);
    }
  }
  return undefined;
}

/** The edit that changes one level's partitions. It refuses bounds that overlap. */
export function arrange(
  table: Pick<TableDefinition, 'columns'>,
  { level, under }: Site,
  added: readonly Partition[],
  dropped: readonly number[] = [],
): PartitionEdit {
  const types = keyTypes(table, level);
  const [gone, fresh] = [new Set(dropped), new Set(added)];
  const sorted = level.partitions
    .filter(({ id }) => !gone.has(id))
    .concat(added)
    .sort((a, b) => compareBounds(a.bound, b.bound, types));
  const pair = findOverlap(sorted, types);
  if (pair) {
    const [old, late] = fresh.has(pair[1]) ? pair : pair.reverse();
    const clash = late.bound.kind === 'default' ? 'conflicts with existing default' : 'would overlap';
    throw sqlError(
      'invalid_object_definition',
      `partition ${quoted(late.name)} ${clash} partition ${quoted(old.name)}`,
    );
  }
  return {
    dropped,
    added: sorted.flatMap((partition, at) => (fresh.has(partition) ? [{ under, at, partition }] : [])),
  };
}

/** Edits as one. None may drop from a level that an earlier one has changed. */
export function joinEdits(edits: readonly PartitionEdit[]): PartitionEdit {
  return {
    dropped: edits.flatMap(({ dropped = [] }) => dropped),
    added: edits.flatMap(({ added = [] }) => added),
    template: edits.findLast(({ template }) => template)?.template,
  };
}

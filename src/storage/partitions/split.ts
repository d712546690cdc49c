import { quoted, sqlError } from '../../types/errors.js';
import type { TypeName } from '../../types/sql-type.js';
import { compareKeys, listKeys, parseRange } from './bounds.js';
import type { Bound, HashBound, Partition, RangeBound } from './definition.js';

/** The bounds that cover what one has and another has not, or undefined if they share nothing. */
type Rest = Bound[] | undefined;

function restOfRange(old: RangeBound, taken: RangeBound, types: readonly TypeName[]): Rest {
  const [a, b] = [parseRange(old, types), parseRange(taken, types)];
  if (compareKeys(a.to, b.from) <= 0 || compareKeys(b.to, a.from) <= 0) return undefined;
  return [
    ...(compareKeys(a.from, b.from) < 0 ? [{ ...old, to: taken.from }] : []),
    ...(compareKeys(b.to, a.to) < 0 ? [{ ...old, from: taken.to }] : []),
  ];
}

function restOfHash(old: HashBound, { modulus, remainder }: HashBound): Rest {
  const common = Math.min(old.modulus, modulus);
  if (remainder % common !== old.remainder % common) return undefined;
  return Array.from({ length: modulus / old.modulus }, (_, turn) => old.remainder + turn * old.modulus)
    .filter((other) => other !== remainder)
    .map((other) => ({ kind: 'hash', modulus, remainder: other }));
}

function restOf(old: Bound, taken: Bound, types: readonly TypeName[]): Rest {
  if (old.kind === 'range' && taken.kind === 'range') return restOfRange(old, taken, types);
  if (old.kind === 'hash' && taken.kind === 'hash') return restOfHash(old, taken);
  if (old.kind !== 'list' || taken.kind !== 'list') return undefined;
  const [keys, gone] = [listKeys(old, types[0]), new Set(listKeys(taken, types[0]))];
  const values = old.values.filter((_, at) => !gone.has(keys[at]));
  if (values.length === old.values.length) return undefined;
  return values.length > 0 ? [{ kind: 'list', values }] : [];
}

/** Those of the partitions that give up part of their bounds to a new one, each with what it keeps. */
export function shrunkBy(partitions: readonly Partition[], taken: Bound, types: readonly TypeName[]): Partition[] {
  return partitions.flatMap((partition) => {
    const rest = restOf(partition.bound, taken, types);
    if (!rest) return [];
    if (rest.length === 1) return [{ ...partition, bound: rest[0] }];
    const fate = rest.length === 0 ? 'with nothing' : 'in several pieces';
    throw sqlError('invalid_object_definition', `the split would leave partition ${quoted(partition.name)} ${fate}`, {
      hint: 'Take one end of a range, some values of a list, or half of a hash partition at twice its modulus.',
    });
  });
}

import { type Expression, isVolatile } from '../../expressions/expression.js';
import { castName } from '../../functions/casts.js';
import { KEY } from '../../functions/comparison.js';
import type { Computed } from '../../plan/attribute.js';
import type { Logical, LogicalOf } from '../../plan/logical.js';
import { callsRandom, expressionsOf, perNode } from '../../plan/traverse.js';
import { estimate } from '../estimate.js';
import { keysOfJoin } from '../join-keys.js';
import { columnIn } from '../widening.js';
import { areAlike, keySpace, type Schemed, schemesOf } from './alike.js';
import { keysIn } from './row-facts.js';

/** Columns whose values decide a row's share. */
interface Key {
  /** Equal values mean the same share only in keys of one space. */
  readonly space: string;
  /** For each column, the ids that have its value. */
  readonly ids: readonly (readonly number[])[];
  /** Whether an outer join makes them NULL in rows of any share. */
  readonly isNullable?: boolean;
}

/** A way to run a plan on one share of its partitions after another, and get the same rows. */
export interface Division {
  readonly scans: readonly (Schemed & { readonly scan: LogicalOf<'scan'> })[];
  readonly keys: readonly Key[];
  /** About how many rows its hash tables hold, of those that shrink to a share's. 0 if none do. */
  readonly heldRows: number;
}

/** A join's right side with up to so many rows is one hash table, which all shares can use. */
const COMMON_ROWS = 200_000;

const MOST_DIVISIONS = 4;

/** The column whose equal values, and no others, give equal values of the expression. */
function sourceOf(value: Expression): number | undefined {
  const isKey =
    value.kind === 'call' &&
    (value.name === KEY || (value.name === castName('text') && value.args[0].type === 'bpchar'));
  return columnIn(isKey ? value.args[0] : value);
}

function ofScan(scan: LogicalOf<'scan'>): Division[] {
  const { table, columns } = scan;
  const keyOn = (space: string, positions: readonly number[]) => ({
    space,
    ids: positions.map((at) => [columns[at].id]),
  });
  return schemesOf(table).map((scheme) => {
    // The two levels may have the same bounds, and yet put a row within different ones.
    const primary = keysIn(table).map(({ keyOf, columns: key }) => keyOn(`${keyOf} ${scheme.cut}`, key));
    const own = scheme.columns.length > 0 ? [keyOn(keySpace({ table, scheme }), scheme.columns)] : [];
    return { scans: [{ scan, table, scheme }], keys: [...own, ...primary], heldRows: 0 };
  });
}

function keysAmong(keys: readonly Key[], columns: readonly Computed[]): Key[] {
  const copiesOf = (ids: readonly number[]) =>
    columns.flatMap(({ id, expression }) => (ids.includes(sourceOf(expression) ?? -1) ? id : []));
  return keys
    .map((key) => ({ ...key, ids: key.ids.map(copiesOf) }))
    .filter(({ ids }) => ids.every((some) => some.length > 0));
}

/** A group's rows agree in its keys, so they lie in one share if those decide it. */
function ofAggregate(node: LogicalOf<'aggregate'>): Division[] {
  return divisionsOf(node.input).flatMap((division) => {
    const keys = keysAmong(division.keys, node.keys);
    if (keys.every(({ isNullable }) => isNullable)) return [];
    return [{ ...division, keys, heldRows: division.heldRows + (node.streams ? 0 : estimate(node).rows) }];
  });
}

/** Rows that match lie in the same share, or the right side is small and every share sees all of it. */
function ofJoin(node: LogicalOf<'join'>): Division[] {
  const { type, left, right, merges } = node;
  const lefts = divisionsOf(left);
  if (lefts.length === 0) return [];
  const pairs = keysOfJoin(node).flatMap(({ sides, nullSafe }) => {
    const [a, b] = sides.map(sourceOf);
    return a === undefined || b === undefined || sides[0].type !== sides[1].type ? [] : [{ a, b, nullSafe }];
  });
  const equates = (one: Key, other: Key) =>
    one.space === other.space &&
    one.ids.every((ids, at) =>
      pairs.some(
        ({ a, b, nullSafe }) =>
          ids.includes(a) && other.ids[at].includes(b) && !(nullSafe && (one.isNullable ?? other.isNullable)),
      ),
    );
  const nullable = (keys: readonly Key[]) => keys.map((key) => ({ ...key, isNullable: true }));
  const matched = lefts.flatMap((one) =>
    divisionsOf(right).flatMap((other): Division[] => {
      if (!one.keys.some((key) => other.keys.some((otherKey) => equates(key, otherKey)))) return [];
      if (!one.scans.every((scan) => other.scans.every((otherScan) => areAlike(scan, otherScan)))) return [];
      const added = type === 'inner' ? other.keys : type === 'left' || type === 'full' ? nullable(other.keys) : [];
      return [
        {
          scans: [...one.scans, ...other.scans],
          keys: [...(type === 'full' ? nullable(one.keys) : one.keys), ...added],
          heldRows: one.heldRows + other.heldRows + (merges ? 0 : estimate(right).rows),
        },
      ];
    }),
  );
  if (type === 'full' || merges || estimate(right).rows > COMMON_ROWS || callsRandom(right)) return matched;
  // Of an inner join's equal columns either will do, as long as they are compared as they are.
  const copies =
    type === 'inner' ? keysOfJoin(node).filter(({ sides }) => sides.every(({ kind }) => kind === 'column')) : [];
  const withCopies = (ids: readonly number[]) => [
    ...ids,
    ...copies.flatMap(({ sides: [a, b] }) =>
      a.type === b.type && ids.includes(columnIn(a) ?? -1) ? (columnIn(b) ?? []) : [],
    ),
  ];
  const common = lefts.map((one) => ({
    ...one,
    keys: one.keys.map((key) => ({ ...key, ids: key.ids.map(withCopies) })),
  }));
  return [...matched, ...common];
}

function listDivisions(node: Logical): readonly Division[] {
  if (expressionsOf(node).some(isVolatile)) return [];
  switch (node.kind) {
    case 'scan':
      return node.access ? [] : ofScan(node);
    case 'filter':
      return divisionsOf(node.input);
    case 'project':
      return divisionsOf(node.input).map((division) => ({ ...division, keys: keysAmong(division.keys, node.columns) }));
    case 'aggregate':
      return ofAggregate(node);
    case 'join':
      return node.lookup ? [] : ofJoin(node);
    default:
      return [];
  }
}

/** The best first. */
export const divisionsOf: (node: Logical) => readonly Division[] = perNode((node) =>
  listDivisions(node).slice(0, MOST_DIVISIONS),
);

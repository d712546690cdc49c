import type { Cut } from '../../plan/pruning/bounds.js';
import { boundKey } from '../../plan/pruning/shares.js';
import { compareKeys, defaultPlace, keyTypes, rangesOf, rangesUpTo } from '../../storage/partitions/bounds.js';
import type { Level, Partitioning } from '../../storage/partitions/definition.js';
import { listPlaces } from '../../storage/partitions/route.js';
import type { TableDefinition } from '../../storage/table.js';
import { TYPES } from '../../types/sql-type.js';

/** One way to divide a table's leaves. */
export interface Scheme {
  readonly cut: Cut;
  /** Equal for schemes with the same bounds. */
  readonly bounds: string;
  /** The positions of the columns that decide a row's share. None in a table that follows another. */
  readonly columns: readonly number[];
  /** Which of those columns each level reads. */
  readonly pattern: string;
  /** The one level that makes the shares, unless it is a hash. */
  readonly level?: Level;
}

/** The two levels hash differently. */
function boundsOf({ method, partitions }: Level, depth: number): string {
  return `${method === 'hash' ? depth : ''}[${partitions.map((partition) => boundKey({ partition })).join()}]`;
}

function ofLevel(level: Level, depth: number): Scheme {
  const { columns, method } = level;
  const cut = depth === 0 ? 'first' : 'second';
  return { cut, bounds: boundsOf(level, depth), columns, pattern: '', level: method === 'hash' ? undefined : level };
}

function listSchemes(partitioning: Partitioning): Scheme[] {
  const first = ofLevel(partitioning, 0);
  const levels = partitioning.partitions.map(({ level }) => level);
  if (!levels.some(Boolean)) return [first];
  const below = levels.map((level) => level && ofLevel(level, 1));
  const keys = [...new Map(below.flatMap((each) => (each ? [[each.columns.join(), each.columns]] : []))).values()];
  const leaves: Scheme = {
    cut: 'leaves',
    bounds: [first, ...below].map((each) => each?.bounds).join(),
    columns: [...first.columns, ...keys.flat()],
    pattern: below.map((each) => keys.findIndex((key) => key.join() === each?.columns.join())).join(),
  };
  const [second] = below;
  const isUniform = second && keys.length === 1 && below.every((each) => each?.bounds === second.bounds);
  return [leaves, first, ...(isUniform ? [second] : [])];
}

const schemes = new WeakMap<Partitioning, readonly Scheme[]>();

/** The finest first. */
export function schemesOf({ partitioning }: TableDefinition): readonly Scheme[] {
  if (!partitioning) return [];
  const found = schemes.get(partitioning) ?? listSchemes(partitioning);
  schemes.set(partitioning, found);
  return found;
}

/** Whether each partition of one level is written like one of the other, or shares no key with any. */
function neverOverlap(a: Level, b: Level, types: ReturnType<typeof keyTypes>): boolean {
  const keyAt = ({ partitions }: Level, place: number) => boundKey({ partition: partitions[place] });
  if (a.method === 'list') {
    const others = listPlaces(b, types[0]);
    return [...listPlaces(a, types[0])].every(([value, place]) => {
      const other = others.get(value);
      return other === undefined || keyAt(a, place) === keyAt(b, other);
    });
  }
  const others = rangesOf(b, types);
  return rangesOf(a, types).every(({ from, to }, place) => {
    const next = rangesUpTo(others, from);
    if (next > 0 && compareKeys(from, others[next - 1].to) < 0) return keyAt(a, place) === keyAt(b, next - 1);
    return next === others.length || compareKeys(to, others[next].from) <= 0;
  });
}

export interface Schemed {
  readonly table: TableDefinition;
  readonly scheme: Scheme;
}

/** Whether a key that both tables have lies within the same bounds in each. Either may lack some partitions. */
export function areAlike(one: Schemed, other: Schemed): boolean {
  if (one.scheme.bounds === other.scheme.bounds) return true;
  const [a, b] = [one.scheme.level, other.scheme.level];
  if (!a || a.method !== b?.method || defaultPlace(a) >= 0 || defaultPlace(b) >= 0) return false;
  const types = keyTypes(one.table, a);
  return types.length > 0 && types.join() === keyTypes(other.table, b).join() && neverOverlap(a, b, types);
}

/** Columns decide shares in the same way only if this is equal. It tells apart types that compare otherwise than their text. */
export function keySpace({ table, scheme }: Schemed): string {
  const types = keyTypes(table, scheme).map((type) => (TYPES[type].key ? type : ''));
  return `${scheme.pattern} ${types.join()}`;
}

import { comparable, compareKeys, defaultPlace, rangesOf } from '../../storage/partitions/bounds.js';
import { type Level, MAXVALUE, MINVALUE, type RangeEnd } from '../../storage/partitions/definition.js';
import { compareValues, type TypeName, TYPES } from '../../types/sql-type.js';
import { End, type Extent } from './extents.js';

/** Some keys that belong to the partition at `place`: those with each column in its extent, as far as they have one. */
export interface Box {
  readonly place: number;
  readonly extents: readonly (Extent | undefined)[];
}

/** All the keys that a range or list level can hold. */
export interface KeySpace {
  /** Those without NULLs, in the order of the first column. */
  readonly ordered: readonly Box[];
  readonly withNulls: readonly Box[];
}

const ONLY_NULLS: Extent = { hasNulls: true, hasValues: false };

function between(min?: End, max?: End): Extent {
  return { hasNulls: false, hasValues: true, min, max };
}

/** Of the types that are not compared as they are held, bounds are known only for a char, as text without padding. */
function endOf(end: RangeEnd | undefined, type: TypeName, nudge = 0): End | undefined {
  if (typeof end !== 'string') return undefined;
  if (type === 'bpchar') return new End(comparable(end, type) as string, nudge);
  return TYPES[type].key ? undefined : new End(end, nudge);
}

function keyOf(text: string, type: TypeName) {
  return comparable(TYPES[type].parse(text), type);
}

/** The rows from `from` up to but without `to`, in order. An end with no columns is open. */
function extentsOfRange(from: readonly RangeEnd[], to: readonly RangeEnd[], types: readonly TypeName[]): Extent[][] {
  const [low, high] = [from.at(0), to.at(0)];
  const [type, ...later] = types;
  if (low === MAXVALUE || high === MINVALUE) return [];
  if (later.length === 0) return [[between(endOf(low, type), endOf(high, type, -1))]];
  const at = (end: RangeEnd | undefined, laterFrom: readonly RangeEnd[], laterTo: readonly RangeEnd[]) => {
    if (typeof end !== 'string') return [];
    const first = between(endOf(end, type), endOf(end, type));
    return extentsOfRange(laterFrom, laterTo, later).map((rest) => [first, ...rest]);
  };
  if (typeof low === 'string' && typeof high === 'string' && compareValues(keyOf(low, type), keyOf(high, type)) === 0)
    return at(low, from.slice(1), to.slice(1));
  const inside = [between(endOf(low, type, 1), endOf(high, type, -1)), ...later.map(() => between())];
  return [...at(low, from.slice(1), []), inside, ...at(high, [], to.slice(1))];
}

function ofRanges(level: Level, types: readonly TypeName[]): KeySpace {
  const parsed = rangesOf(level, types);
  const fallback = defaultPlace(level);
  const ordered: Box[] = [];
  const add = (place: number, from: readonly RangeEnd[], to: readonly RangeEnd[]) => {
    if (place >= 0) ordered.push(...extentsOfRange(from, to, types).map((extents) => ({ place, extents })));
  };
  let last: readonly RangeEnd[] = [];
  for (const [place, { bound }] of level.partitions.entries()) {
    if (bound.kind !== 'range') continue;
    if (place === 0 || compareKeys(parsed[place - 1].to, parsed[place].from) < 0) add(fallback, last, bound.from);
    add(place, bound.from, (last = bound.to));
  }
  add(fallback, last, []);
  const nullAt = (column: number) => types.map((_, at) => (at === column ? ONLY_NULLS : undefined));
  return { ordered, withNulls: fallback < 0 ? [] : types.map((_, at) => ({ place: fallback, extents: nullAt(at) })) };
}

function ofList(level: Level, type: TypeName): KeySpace {
  const fallback = defaultPlace(level);
  const listed = level.partitions.flatMap(({ bound }, place) =>
    bound.kind === 'list' ? bound.values.map((text) => ({ text, place })) : [],
  );
  const values = listed
    .flatMap(({ text, place }) => (text === null ? [] : [{ text, place, key: keyOf(text, type) }]))
    .sort((a, b) => compareValues(a.key, b.key));
  const box = (place: number, extent: Extent): Box[] => (place < 0 ? [] : [{ place, extents: [extent] }]);
  const gapBefore = (at: number) =>
    box(
      fallback,
      between(endOf(at > 0 ? values[at - 1].text : undefined, type, 1), endOf(values.at(at)?.text, type, -1)),
    );
  const ordered = values.flatMap(({ text, place }, at) => [
    ...gapBefore(at),
    ...box(place, between(endOf(text, type), endOf(text, type))),
  ]);
  return {
    ordered: [...ordered, ...gapBefore(values.length)],
    withNulls: box(listed.find(({ text }) => text === null)?.place ?? fallback, ONLY_NULLS),
  };
}

const spaces = new WeakMap<Level, KeySpace>();

export function keySpaceOf(level: Level, types: readonly TypeName[]): KeySpace {
  const space = spaces.get(level) ?? (level.method === 'range' ? ofRanges(level, types) : ofList(level, types[0]));
  spaces.set(level, space);
  return space;
}

/** The extent of the first column in a run of ordered boxes. */
export function hullOf(first: Box, last: Box): Extent {
  return between(first.extents[0]?.min, last.extents[0]?.max);
}

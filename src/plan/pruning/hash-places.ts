import { type Literal, literal, literalValue } from '../../expressions/expression.js';
import type { Level } from '../../storage/partitions/definition.js';
import { hashAlike } from '../../storage/partitions/hash.js';
import { matchBounds } from '../../storage/partitions/route.js';
import type { TypeName } from '../../types/sql-type.js';
import { columnOf } from '../../vector/column.js';
import type { Bound } from './bounds.js';

/** More keys than this would leave few partitions out. */
const MOST_KEYS = 1000;

/** The value of each column that is fixed. */
type Choice = ReadonlyMap<number, Literal>;

const ANYTHING: readonly Choice[] = [new Map()];

/** Every row within the bounds has the values of one of these. Only the columns of `types` count. */
function choicesOf(bounds: readonly Bound[], types: ReadonlyMap<number, TypeName>): readonly Choice[] {
  return bounds.reduce((known, bound) => {
    const own = choicesOfOne(bound, types);
    if (known.length * own.length > MOST_KEYS) return known;
    return known.flatMap((one) => own.map((other) => new Map([...one, ...other])));
  }, ANYTHING);
}

function choicesOfOne(bound: Bound, types: ReadonlyMap<number, TypeName>): readonly Choice[] {
  if (bound.test === 'or') {
    const choices = bound.branches.flatMap((branch) => choicesOf(branch, types));
    return choices.some(({ size }) => size === 0) ? ANYTHING : choices;
  }
  const type = types.get(bound.column);
  if (!type) return ANYTHING;
  let values: Literal[];
  if (bound.test === 'in') values = bound.texts.map((text) => ({ kind: 'literal', type: bound.type, text }));
  else if (bound.test === '=') values = [bound.value];
  else if (bound.test === 'null') values = [literal(null, type)];
  else return ANYTHING;
  // A char is both compared and hashed as its text without padding.
  const fits = (value: Literal) => hashAlike(value.type, type) || (type === 'bpchar' && value.type === 'text');
  return values.every(fits) ? values.map((value) => new Map([[bound.column, value]])) : ANYTHING;
}

/** The places in a hash level that rows within the bounds can have. */
export function hashPlaces(
  level: Level,
  types: readonly TypeName[],
  depth: number,
  bounds: readonly Bound[],
): number[] {
  const choices = choicesOf(bounds, new Map(level.columns.map((column, at) => [column, types[at]])));
  const places = new Set<number>();
  for (const choice of choices) {
    const key = level.columns.flatMap((column) => choice.get(column) ?? []);
    if (key.length < level.columns.length) return [...level.partitions.keys()];
    const columns = key.map((value) => columnOf(value.type, [literalValue(value)]));
    places.add(
      matchBounds(
        level,
        columns,
        key.map(({ type }) => type),
        depth,
      )[0],
    );
  }
  return [...places].filter((place) => place >= 0);
}

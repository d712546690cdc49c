import type { TypeName } from '../types/sql-type.js';
import { type AggregateFunction, AGGREGATES, FLOAT_MEAN } from './aggregates.js';
import { ARITHMETIC } from './arithmetic.js';
import { type Cast, CAST_CONTEXTS, type CastContext, castName, CASTS, FITS } from './casts.js';
import { COMPARISON, NOT } from './comparison.js';
import { DATES } from './dates.js';
import { LIKE } from './like.js';
import { ROUNDING } from './rounding.js';
import type { ScalarFunction } from './scalar-function.js';
import { STRINGS } from './strings.js';

const SCALARS = [
  ...ARITHMETIC,
  ...COMPARISON,
  NOT,
  ...ROUNDING,
  ...STRINGS,
  ...LIKE,
  ...DATES,
  ...CASTS,
  ...FITS,
  FLOAT_MEAN,
];

function byName<T extends { readonly name: string }>(records: readonly T[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const record of records) groups.set(record.name, [...(groups.get(record.name) ?? []), record]);
  return groups;
}

const scalarsByName = byName(SCALARS);
const aggregatesByName = byName(AGGREGATES);
const castsByName = byName(CASTS);

export function scalarOverloads(name: string): readonly ScalarFunction[] {
  return scalarsByName.get(name) ?? [];
}

export function aggregateOverloads(name: string): readonly AggregateFunction[] {
  return aggregatesByName.get(name) ?? [];
}

/** The overload that takes exactly these types. A plan names its functions this way. */
export function exactOverload(name: string, types: readonly TypeName[]): ScalarFunction {
  const overload = scalarOverloads(name).find(
    ({ args }) => args.length === types.length && args.every((type, at) => type === types[at]),
  );
  if (!overload) throw new Error(`no function ${name}(${types.join(', ')})`);
  return overload;
}

export function findCast(from: TypeName, to: TypeName, context: CastContext): Cast | undefined {
  const cast = castsByName.get(castName(to))?.find(({ args }) => args[0] === from);
  return cast && CAST_CONTEXTS.indexOf(cast.context) <= CAST_CONTEXTS.indexOf(context) ? cast : undefined;
}

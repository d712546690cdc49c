import type { TypeName } from '../types/sql-type.js';
import type { AggregateFunction } from './aggregate-function.js';
import { AGGREGATES } from './aggregates/index.js';
import { arrayCasts } from './arrays/casts.js';
import { ARRAYS } from './arrays/index.js';
import { BINARY } from './binary.js';
import { type Cast, CAST_CONTEXTS, type CastContext, CASTS, FITS, isCast, PRINTS } from './casts.js';
import { CHECKS } from './checks.js';
import { COMPARISON, KEYED_COMPARISON, KEYS, NOT } from './comparison.js';
import { DATETIME } from './datetime/index.js';
import { EXTREME_FUNCTIONS, EXTREMES } from './extremes.js';
import type { FunctionGroup } from './function-group.js';
import { JSON_FUNCTIONS } from './json/index.js';
import { MATH } from './math/index.js';
import { paddedOverloads } from './padded.js';
import type { ScalarFunction } from './scalar-function.js';
import { SERIES } from './series.js';
import type { SetFunction } from './set-function.js';
import { type Signature, wantedTypes } from './signature.js';
import { STORED_TEXTS } from './stored-text.js';
import { SYSTEM } from './system.js';
import { TEXT } from './text/index.js';
import { REGULAR_EXPRESSIONS } from './text/regex/functions.js';
import { WINDOWS } from './windows.js';

export const GROUPS: readonly FunctionGroup[] = [
  {
    title: 'Comparison',
    scalars: [
      ...COMPARISON,
      ...KEYED_COMPARISON,
      ...KEYS,
      NOT,
      ...CASTS,
      ...FITS,
      ...CHECKS,
      ...STORED_TEXTS,
      ...PRINTS,
      ...EXTREME_FUNCTIONS,
    ],
    aggregates: EXTREMES,
  },
  MATH,
  TEXT,
  REGULAR_EXPRESSIONS,
  DATETIME,
  ARRAYS,
  JSON_FUNCTIONS,
  BINARY,
  SERIES,
  SYSTEM,
  AGGREGATES,
  WINDOWS,
];

function byName<T extends Signature>(records: readonly T[]): (name: string) => readonly T[] {
  const groups = new Map<string, T[]>();
  for (const record of records) {
    if (!groups.get(record.name)?.push(record)) groups.set(record.name, [record]);
  }
  return (name) => groups.get(name) ?? [];
}

const declared = GROUPS.flatMap((group) => group.scalars ?? []);
const scalars = [...declared, ...arrayCasts(declared.filter(isCast)), ...paddedOverloads(declared)];

export const scalarOverloads = byName<ScalarFunction>(scalars);
export const aggregateOverloads = byName<AggregateFunction>(GROUPS.flatMap((group) => group.aggregates ?? []));
export const setOverloads = byName<SetFunction>(GROUPS.flatMap((group) => group.sets ?? []));
const castsTo = new Map<TypeName, Map<TypeName, Cast>>();
for (const cast of scalars.filter(isCast)) {
  castsTo.set(cast.returns, (castsTo.get(cast.returns) ?? new Map<TypeName, Cast>()).set(cast.args[0], cast));
}

function taking<T extends Signature>(overloads: readonly T[], name: string, types: readonly TypeName[]): T {
  const overload = overloads.find((each) => wantedTypes(each, types.length)?.every((type, at) => type === types[at]));
  if (!overload) throw new Error(`no function ${name}(${types.join(', ')})`);
  return overload;
}

/** The overload that takes exactly these types. A plan names its functions this way. */
export function exactOverload(name: string, types: readonly TypeName[]): ScalarFunction {
  return taking(scalarOverloads(name), name, types);
}

export function exactSetOverload(name: string, types: readonly TypeName[]): SetFunction {
  return taking(setOverloads(name), name, types);
}

export function findCast(from: TypeName, to: TypeName, context: CastContext): Cast | undefined {
  const cast = castsTo.get(to)?.get(from);
  return cast && CAST_CONTEXTS.indexOf(cast.context) <= CAST_CONTEXTS.indexOf(context) ? cast : undefined;
}

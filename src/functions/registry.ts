import type { TypeName } from '../types/sql-type.js';
import type { AggregateFunction } from './aggregate-function.js';
import { AGGREGATES } from './aggregates/index.js';
import { type Cast, CAST_CONTEXTS, type CastContext, castName, CASTS, FITS } from './casts.js';
import { COMPARISON, NOT } from './comparison.js';
import { DATETIME } from './datetime/index.js';
import type { FunctionGroup } from './function-group.js';
import { MATH } from './math/index.js';
import type { ScalarFunction } from './scalar-function.js';
import { SERIES } from './series.js';
import type { SetFunction } from './set-function.js';
import { type Signature, wantedTypes } from './signature.js';
import { TEXT } from './text/index.js';

export const GROUPS: readonly FunctionGroup[] = [
  { title: 'Comparison', scalars: [...COMPARISON, NOT, ...CASTS, ...FITS] },
  MATH,
  TEXT,
  DATETIME,
  SERIES,
  AGGREGATES,
];

function byName<T extends Signature>(records: readonly T[]): (name: string) => readonly T[] {
  const groups = new Map<string, T[]>();
  for (const record of records) {
    if (!groups.get(record.name)?.push(record)) groups.set(record.name, [record]);
  }
  return (name) => groups.get(name) ?? [];
}

export const scalarOverloads = byName<ScalarFunction>(GROUPS.flatMap((group) => group.scalars ?? []));
export const aggregateOverloads = byName<AggregateFunction>(GROUPS.flatMap((group) => group.aggregates ?? []));
export const setOverloads = byName<SetFunction>(GROUPS.flatMap((group) => group.sets ?? []));
const castsNamed = byName(CASTS);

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
  const cast = castsNamed(castName(to)).find(({ args }) => args[0] === from);
  return cast && CAST_CONTEXTS.indexOf(cast.context) <= CAST_CONTEXTS.indexOf(context) ? cast : undefined;
}

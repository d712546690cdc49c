import {
  type Call,
  conjuncts,
  contains,
  type Expression,
  expressionKey,
  isVolatile,
  logical,
  readsOnly,
} from '../expressions/expression.js';
import { negation, truthOf } from '../expressions/truth.js';
import { castName } from '../functions/casts.js';
import { isComparison, KEY } from '../functions/comparison.js';
import { exactOverload } from '../functions/registry.js';
import { STORED_TEXT } from '../functions/stored-text.js';
import { fold } from '../sql/typing/coercion.js';
import { type TypeName, TYPES } from '../types/sql-type.js';

export function split<T>(items: readonly T[], test: (item: T) => boolean): [passing: T[], rest: T[]] {
  return [items.filter(test), items.filter((item) => !test(item))];
}

export function withoutRepeats(predicates: readonly Expression[]): Expression[] {
  return predicates.length < 2
    ? [...predicates]
    : [...new Map(predicates.map((each) => [expressionKey(each), each])).values()];
}

/** Types in which values that the engine groups together can look different, as 1.0 and 1.00 do, or 0 and -0. */
export const HAS_LOOKALIKES: readonly TypeName[] = ['numeric', 'real', 'double precision'];

/** The casts of numbers that take every value. */
const WIDER: Partial<Record<TypeName, readonly TypeName[]>> = {
  smallint: ['integer', 'bigint', 'numeric', 'real', 'double precision'],
  integer: ['bigint', 'numeric', 'real', 'double precision'],
  bigint: ['numeric', 'real', 'double precision'],
  real: ['double precision'],
};

function isSafeCall({ name, args, type }: Call): boolean {
  if (isComparison(name) || name === 'NOT' || name === KEY || name === STORED_TEXT) return true;
  if (name === castName(type)) return TYPES[type].category === 'string' || WIDER[args[0].type]?.includes(type) === true;
  return /^!?~~\*?$/.test(name) && args[1].kind === 'literal' && !args[1].text?.endsWith('\\');
}

/** Whether the expression may be evaluated for rows that SQL would keep from it. */
export function cannotFail(expression: Expression): boolean {
  return !contains(expression, (part) => part.kind === 'random' || (part.kind === 'call' && !isSafeCall(part)));
}

/** Whether the value is NULL whenever all of the columns `ids` are. */
function isNullWith(value: Expression, ids: ReadonlySet<number>): boolean {
  const isNullToo = (arg: Expression) => isNullWith(arg, ids);
  switch (value.kind) {
    case 'column':
      return ids.has(value.column);
    case 'literal':
      return value.text === null;
    case 'call': {
      const types = value.args.map(({ type }) => type);
      return value.args.some(isNullToo) && exactOverload(value.name, types).nulls !== 'both';
    }
    case 'case':
      return value.args.every((arg, at) => (at % 2 === 0 && at < value.args.length - 1) || isNullToo(arg));
    case 'in':
    case 'coalesce':
      return value.args.every(isNullToo);
    default:
      return false;
  }
}

/** Whether the predicate is never true for a row in which all of the columns `ids` are NULL. */
export function rejectsNulls(predicate: Expression, ids: ReadonlySet<number>): boolean {
  if (predicate.kind === 'and') return predicate.args.some((arg) => rejectsNulls(arg, ids));
  if (predicate.kind === 'or') return predicate.args.every((arg) => rejectsNulls(arg, ids));
  const opposite = negation(predicate);
  return opposite.kind === 'is null' ? isNullWith(opposite.args[0], ids) : isNullWith(predicate, ids);
}

/** The conjuncts of a predicate, with those that all branches of an OR have in common taken out of it. */
export function factored(predicate: Expression): Expression[] {
  return conjuncts(truthOf(predicate)).flatMap((part) => {
    if (part.kind !== 'or' || !part.args.some((arg) => arg.kind === 'and') || isVolatile(part)) return [part];
    const branches = part.args.map((arg) => new Map(conjuncts(arg).map((each) => [expressionKey(each), each])));
    const common = [...branches[0]].filter(
      ([key, each]) => cannotFail(each) && branches.every((branch) => branch.has(key)),
    );
    for (const branch of branches) for (const [key] of common) branch.delete(key);
    const rest = branches.map((branch) => logical('and', [...branch.values()]));
    return [...common.map(([, each]) => each), ...conjuncts(truthOf(logical('or', rest)))];
  });
}

/** A weaker predicate that reads only `ids`: for an OR, that of what each branch says of those columns. */
export function impliedOn(predicate: Expression, ids: ReadonlySet<number>): Expression | undefined {
  if (readsOnly(predicate, ids)) return cannotFail(predicate) ? predicate : undefined;
  if (predicate.kind !== 'and' && predicate.kind !== 'or') return undefined;
  const parts = predicate.args.flatMap((arg) => impliedOn(arg, ids) ?? []);
  const isEnough = predicate.kind === 'and' ? parts.length > 0 : parts.length === predicate.args.length;
  return isEnough ? logical(predicate.kind, parts) : undefined;
}

/** The column that a predicate compares with constants, if it does nothing else. */
export function comparedColumn(predicate: Expression): number | undefined {
  if (predicate.kind !== 'in' && !(predicate.kind === 'call' && isComparison(predicate.name))) return undefined;
  const varying = predicate.args.filter((arg) => arg.kind !== 'literal');
  return varying.length === 1 && varying[0].kind === 'column' ? varying[0].column : undefined;
}

/** Evaluates what has become constant since it was bound. */
export function folded(expression: Expression): Expression {
  return 'args' in expression ? fold({ ...expression, args: expression.args.map(folded) }) : expression;
}

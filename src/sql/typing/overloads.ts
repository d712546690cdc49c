import { call, type Expression } from '../../expressions/expression.js';
import { isComparison } from '../../functions/comparison.js';
import { scalarOverloads } from '../../functions/registry.js';
import type { ScalarFunction } from '../../functions/scalar-function.js';
import { type Signature, wantedTypes } from '../../functions/signature.js';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import { type TypeName, TYPES } from '../../types/sql-type.js';
import { checkTypeComparison } from '../scalars/type-of.js';
import { canCoerce, coerce, fold, settled } from './coercion.js';
import { comparable } from './comparable.js';
import { isLeftOut } from './left-out.js';
import { checkDetermined, isInstanceFor, placeholderAt } from './polymorphism.js';

/** An overload's types for the arguments of one call. A polymorphic argument has none. */
interface Candidate {
  readonly args: readonly (TypeName | undefined)[];
}

function keepBest<T>(candidates: readonly T[], score: (candidate: T) => number): readonly T[] {
  const best = Math.max(...candidates.map(score));
  return candidates.filter((candidate) => score(candidate) === best);
}

function categoryOf(type: TypeName | undefined): string {
  return type ? TYPES[type].category : 'polymorphic';
}

function isPreferred(type: TypeName | undefined): boolean {
  return type !== undefined && TYPES[type].preferred === true;
}

/** An untyped literal leans toward a string, or else toward the preferred type of the one category on offer. */
function narrowByUnknown<T extends Candidate>(candidates: readonly T[], position: number): readonly T[] {
  const category = (candidate: T) => categoryOf(candidate.args[position]);
  const kept = keepBest(candidates, (candidate) => Number(category(candidate) === 'string'));
  if (new Set(kept.map(category)).size > 1) return candidates;
  return keepBest(kept, (candidate) => Number(isPreferred(candidate.args[position])));
}

/** The overloads that remain after the steps of "Type Conversion" in PostgreSQL's manual. */
function bestOverloads<T extends Candidate>(
  accepting: (types: readonly TypeName[]) => readonly T[],
  types: readonly TypeName[],
): readonly T[] {
  let candidates = accepting(types);
  if (candidates.length <= 1) return candidates;
  const count = (test: (given: TypeName, wanted: TypeName | undefined) => boolean) => (candidate: T) =>
    types.filter((type, at) => type !== 'unknown' && test(type, candidate.args[at])).length;
  candidates = keepBest(
    candidates,
    count((given, wanted) => given === wanted),
  );
  candidates = keepBest(
    candidates,
    count((given, wanted) => given === wanted || (isPreferred(wanted) && categoryOf(wanted) === categoryOf(given))),
  );
  types.forEach((type, position) => {
    if (type === 'unknown') candidates = narrowByUnknown(candidates, position);
  });
  // At last, untyped literals are taken to be of the type that all the other arguments have.
  const known = new Set(types.filter((type) => type !== 'unknown'));
  if (candidates.length === 1 || known.size !== 1) return candidates;
  const alike = accepting(types.map(() => [...known][0])).filter((candidate) => candidates.includes(candidate));
  return alike.length === 1 ? alike : candidates;
}

function describeCall(name: string, args: readonly Expression[]): string {
  return `function ${quoted(name).slice(1, -1)}(${args.map((arg) => arg.type).join(', ')})`;
}

function convertsAt({ args, variadic }: Signature, position: number): string | undefined {
  return position >= args.length - 1 ? variadic?.through : undefined;
}

interface Resolved<T> {
  readonly overload: T;
  readonly args: Expression[];
}

/** Chooses an overload and brings the arguments to its types. `written` names the call in messages. */
export function resolveCall<T extends Signature>(
  overloads: readonly T[],
  name: string,
  given: readonly Expression[],
  types = given.map((arg) => arg.type),
  written = describeCall(name, given),
): Resolved<T> {
  const fitting = overloads.flatMap((overload) => {
    const wanted = wantedTypes(overload, types.length);
    if (!wanted) return [];
    const passed = wanted.map((type, at) => (convertsAt(overload, at) ? types[at] : type));
    return [{ overload, wanted, args: passed.map((type, at) => (placeholderAt(overload, at) ? undefined : type)) }];
  });
  const accepting = (tried: readonly TypeName[]) =>
    fitting.filter(
      ({ overload, args }) =>
        args.every((type, at) => !type || canCoerce(tried[at], type)) && isInstanceFor(overload, tried),
    );
  const candidates = bestOverloads(accepting, types);
  if (candidates.length > 0 && candidates.every(({ overload }) => overload.generic))
    checkDetermined(candidates[0].overload, types);
  if (candidates.length > 1) {
    throw sqlError('ambiguous_function', `${written} is not unique`, { hint: 'Add a cast, such as $1::integer.' });
  }
  if (candidates.length === 0) {
    if (isLeftOut(name, types)) throw unsupported(written);
    throw sqlError('undefined_function', `${written} does not exist`, {
      hint: overloads.length > 0 ? 'You might need to add a cast.' : 'docs/sql.md lists the functions and operators.',
    });
  }
  const [{ overload, wanted }] = candidates;
  const converted = given.map((arg, at) => {
    const through = convertsAt(overload, at);
    return through ? callFunction(through, [settled(arg)]) : coerce(arg, wanted[at]);
  });
  return { overload, args: converted };
}

function apply({ overload: { name, missingFeature }, args }: Resolved<ScalarFunction>): Expression {
  if (missingFeature) throw unsupported(missingFeature);
  return fold(call(name, ...(isComparison(name) ? args.map(comparable) : args)));
}

export function callFunction(name: string, given: readonly Expression[]): Expression {
  return apply(resolveCall(scalarOverloads(name), name, given));
}

/** `||` takes any type but an array beside a string, unless the type has a `||` of its own for an untyped literal. */
function joinsAsText(types: readonly TypeName[]): boolean {
  if (types.some((type) => TYPES[type].element)) return false;
  if (types.includes('unknown')) return !types.includes('jsonb') && !types.includes('bytea');
  return types.some((type) => TYPES[type].category === 'string');
}

/** Chooses an operator's overload and brings the operands to its types. */
export function resolveOperator(name: string, operands: readonly Expression[]): Resolved<ScalarFunction> {
  if (isComparison(name)) checkTypeComparison(name, operands);
  const asText = name === '||' && joinsAsText(operands.map((arg) => arg.type));
  const args = asText ? operands.map((arg) => coerce(arg, 'text', 'assignment')) : operands;
  const types = args.map((arg) => arg.type);
  const written = `operator ${types.length === 1 ? `${name} ${types[0]}` : types.join(` ${name} `)}`;
  // An untyped operand first tries the type of the other.
  const typed = types.find((type) => type !== 'unknown');
  const overloads = scalarOverloads(name);
  const exact = overloads.find(
    (overload) =>
      !overload.generic &&
      overload.args.length === types.length &&
      overload.args.every((type, at) => type === (types[at] === 'unknown' ? typed : types[at])),
  );
  return resolveCall(exact ? [exact] : overloads, name, args, types, written);
}

export function callOperator(name: string, ...operands: readonly Expression[]): Expression {
  return apply(resolveOperator(name, operands));
}

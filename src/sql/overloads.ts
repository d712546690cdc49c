import { call, type Expression } from '../expressions/expression.js';
import { scalarOverloads } from '../functions/registry.js';
import { quoted, sqlError, unsupported } from '../types/errors.js';
import { type TypeName, TYPES } from '../types/sql-type.js';
import { canCoerce, coerce, fold } from './coercion.js';

interface Signature {
  readonly args: readonly TypeName[];
}

function keepBest<T>(candidates: readonly T[], score: (candidate: T) => number): readonly T[] {
  const best = Math.max(...candidates.map(score));
  return candidates.filter((candidate) => score(candidate) === best);
}

/** An untyped literal leans toward a string, or else toward the preferred type of the one category on offer. */
function narrowByUnknown<T extends Signature>(candidates: readonly T[], position: number): readonly T[] {
  const category = (candidate: T) => TYPES[candidate.args[position]].category;
  const kept = keepBest(candidates, (candidate) => Number(category(candidate) === 'string'));
  if (new Set(kept.map(category)).size > 1) return candidates;
  return keepBest(kept, (candidate) => Number(TYPES[candidate.args[position]].preferred ?? false));
}

/** The overloads that remain after the steps of "Type Conversion" in PostgreSQL's manual. */
function bestOverloads<T extends Signature>(overloads: readonly T[], types: readonly TypeName[]): readonly T[] {
  let candidates: readonly T[] = overloads.filter(
    ({ args }) => args.length === types.length && types.every((type, at) => canCoerce(type, args[at])),
  );
  const count = (test: (given: TypeName, wanted: TypeName) => boolean) => (candidate: T) =>
    types.filter((type, at) => type !== 'unknown' && test(type, candidate.args[at])).length;
  candidates = keepBest(
    candidates,
    count((given, wanted) => given === wanted),
  );
  candidates = keepBest(
    candidates,
    count((given, wanted) => given === wanted || TYPES[wanted].preferred === true),
  );
  types.forEach((type, position) => {
    if (type === 'unknown') candidates = narrowByUnknown(candidates, position);
  });
  return candidates;
}

/** `written` names the call in messages. */
export function chooseOverload<T extends Signature>(
  overloads: readonly T[],
  types: readonly TypeName[],
  written: string,
): T {
  const candidates = bestOverloads(overloads, types);
  if (candidates.length === 1) return candidates[0];
  if (candidates.length > 1) {
    throw sqlError('ambiguous_function', `${written} is not unique`, { hint: 'Add a cast, such as $1::integer.' });
  }
  throw sqlError('undefined_function', `${written} does not exist`, {
    hint: overloads.length > 0 ? 'You might need to add a cast.' : 'docs/sql.md lists the functions and operators.',
  });
}

export function describeCall(name: string, args: readonly Expression[]): string {
  return `function ${quoted(name).slice(1, -1)}(${args.map((arg) => arg.type).join(', ')})`;
}

function resolve(name: string, args: readonly Expression[], types: readonly TypeName[], written: string): Expression {
  const overload = chooseOverload(scalarOverloads(name), types, written);
  if (overload.missingFeature) throw unsupported(overload.missingFeature);
  return fold(call(name, ...args.map((arg, at) => coerce(arg, overload.args[at]))));
}

export function callFunction(name: string, args: readonly Expression[]): Expression {
  const types = args.map((arg) => arg.type);
  return resolve(name, args, types, describeCall(name, args));
}

export function callOperator(name: string, ...operands: readonly Expression[]): Expression {
  // `||` takes any type beside a string.
  const isString = (arg: Expression) => arg.type === 'unknown' || TYPES[arg.type].category === 'string';
  const args =
    name === '||' && operands.some(isString) ? operands.map((arg) => coerce(arg, 'text', 'assignment')) : operands;
  const types = args.map((arg) => arg.type);
  const written = `operator ${types.length === 1 ? `${name} ${types[0]}` : types.join(` ${name} `)}`;
  // An untyped operand first tries the type of the other.
  const typed = types.find((type) => type !== 'unknown');
  const alike =
    typed &&
    scalarOverloads(name).find(
      (overload) => overload.args.length === types.length && overload.args.every((type) => type === typed),
    );
  return resolve(name, args, alike && types.includes('unknown') ? alike.args : types, written);
}

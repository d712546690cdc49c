import { call, type Expression } from '../expressions/expression.js';
import { scalarOverloads } from '../functions/registry.js';
import { type Signature, wantedTypes } from '../functions/signature.js';
import { quoted, sqlError, unsupported } from '../types/errors.js';
import { type TypeName, TYPES } from '../types/sql-type.js';
import { canCoerce, coerce, fold, settled } from './coercion.js';

/** An overload's types for the arguments of one call. */
interface Candidate {
  readonly args: readonly TypeName[];
}

function keepBest<T>(candidates: readonly T[], score: (candidate: T) => number): readonly T[] {
  const best = Math.max(...candidates.map(score));
  return candidates.filter((candidate) => score(candidate) === best);
}

/** An untyped literal leans toward a string, or else toward the preferred type of the one category on offer. */
function narrowByUnknown<T extends Candidate>(candidates: readonly T[], position: number): readonly T[] {
  const category = (candidate: T) => TYPES[candidate.args[position]].category;
  const kept = keepBest(candidates, (candidate) => Number(category(candidate) === 'string'));
  if (new Set(kept.map(category)).size > 1) return candidates;
  return keepBest(kept, (candidate) => Number(TYPES[candidate.args[position]].preferred ?? false));
}

/** The overloads that remain after the steps of "Type Conversion" in PostgreSQL's manual. */
function bestOverloads<T extends Candidate>(overloads: readonly T[], types: readonly TypeName[]): readonly T[] {
  let candidates: readonly T[] = overloads.filter(({ args }) => types.every((type, at) => canCoerce(type, args[at])));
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

function describeCall(name: string, args: readonly Expression[]): string {
  return `function ${quoted(name).slice(1, -1)}(${args.map((arg) => arg.type).join(', ')})`;
}

function convertsAt({ args, variadic }: Signature, position: number): string | undefined {
  return position >= args.length - 1 ? variadic?.through : undefined;
}

/** Chooses an overload and brings the arguments to its types. `written` names the call in messages. */
export function resolveCall<T extends Signature>(
  overloads: readonly T[],
  name: string,
  given: readonly Expression[],
  types = given.map((arg) => arg.type),
  written = describeCall(name, given),
): { overload: T; args: Expression[] } {
  const fitting = overloads.flatMap((overload) => {
    const args = wantedTypes(overload, types.length)?.map((type, at) => (convertsAt(overload, at) ? types[at] : type));
    return args ? [{ overload, args }] : [];
  });
  const candidates = bestOverloads(fitting, types);
  if (candidates.length > 1) {
    throw sqlError('ambiguous_function', `${written} is not unique`, { hint: 'Add a cast, such as $1::integer.' });
  }
  if (candidates.length === 0) {
    throw sqlError('undefined_function', `${written} does not exist`, {
      hint: overloads.length > 0 ? 'You might need to add a cast.' : 'docs/sql.md lists the functions and operators.',
    });
  }
  const [{ overload, args }] = candidates;
  const converted = given.map((arg, at) => {
    const through = convertsAt(overload, at);
    return through ? callFunction(through, [settled(arg)]) : coerce(arg, args[at]);
  });
  return { overload, args: converted };
}

export function callFunction(
  name: string,
  given: readonly Expression[],
  types?: TypeName[],
  written?: string,
): Expression {
  const { overload, args } = resolveCall(scalarOverloads(name), name, given, types, written);
  if (overload.missingFeature) throw unsupported(overload.missingFeature);
  return fold(call(name, ...args));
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
  return callFunction(name, args, alike && types.includes('unknown') ? [...alike.args] : types, written);
}

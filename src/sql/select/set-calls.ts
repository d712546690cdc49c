import { columnsOf, type Expression } from '../../expressions/expression.js';
import { setOverloads } from '../../functions/registry.js';
import { newId, reference } from '../../plan/attribute.js';
import { type Logical, outputIds, type SetCall } from '../../plan/logical.js';
import { unsupported } from '../../types/errors.js';
import { Subqueries } from '../subqueries/subqueries.js';
import { resolveCall } from '../typing/overloads.js';

/** A call of a function that returns rows, and the name of each of its columns that has one. */
export function bindSetCall(
  name: string,
  given: readonly Expression[],
): { call: SetCall; names: (string | undefined)[] } {
  const { overload, args } = resolveCall(setOverloads(name), name, given);
  const columns = overload.columns.map(({ type }) => ({ id: newId(), type }));
  return { call: { name, args, columns }, names: overload.columns.map((column) => column.name) };
}

/** The set-returning functions of a select list. They run side by side, after any that their arguments need. */
export class SetCalls {
  private readonly calls = new Map<string, SetCall>();

  add(name: string, args: readonly Expression[]): Expression {
    const written = JSON.stringify([name, args]);
    const call = this.calls.get(written) ?? bindSetCall(name, args).call;
    if (call.columns.length > 1) throw unsupported('a row as a value', { hint: `Call ${name} in FROM.` });
    this.calls.set(written, call);
    return reference(call.columns[0]);
  }

  /** The arguments of the calls that these expressions do not read. */
  argsOutside(expressions: readonly Expression[]): Expression[] {
    const read = columnsOf(expressions);
    return [...this.calls.values()].flatMap(({ args, columns }) => (read.has(columns[0].id) ? [] : args));
  }

  has(id: number): boolean {
    return [...this.calls.values()].some(({ columns }) => columns[0].id === id);
  }

  /** Runs the calls that the expressions need and the input lacks. `adapt` rewrites their arguments. */
  attach(
    input: Logical,
    expressions: readonly Expression[],
    subqueries: Subqueries,
    adapt = (arg: Expression) => arg,
  ): Logical {
    const read = subqueries.columnsRead(expressions);
    const present = outputIds(input);
    const wanted = [...this.calls.values()].filter(({ columns: [{ id }] }) => read.has(id) && !present.has(id));
    if (wanted.length === 0) return input;
    const adapted = wanted.map((call) => ({ ...call, args: call.args.map(adapt) }));
    const isNested = ({ args }: SetCall) => [...columnsOf(args)].some((id) => this.has(id) && !present.has(id));
    const outer = adapted.some(isNested) ? adapted.filter(isNested) : adapted;
    const args = outer.flatMap((call) => call.args);
    const first = adapted.filter((call) => !outer.includes(call)).map(({ columns }) => reference(columns[0]));
    const below = subqueries.attach(this.attach(input, [...args, ...first], subqueries, adapt), args);
    return { kind: 'expand', input: below, calls: outer, ordinality: newId() };
  }
}

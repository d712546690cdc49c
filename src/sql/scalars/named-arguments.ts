import type * as pg from 'libpg-query';
import { scalarOverloads } from '../../functions/registry.js';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import { required } from '../parse.js';

/** The same call with each named argument in its position, and defaults for those left out. */
export function withoutNames(name: string, call: pg.FuncCall): pg.FuncCall {
  const { args = [] } = call;
  const firstNamed = args.findIndex((arg) => 'NamedArgExpr' in arg);
  if (firstNamed < 0) return call;
  const named = new Map<string, pg.Node>();
  for (const node of args.slice(firstNamed)) {
    if (!('NamedArgExpr' in node)) throw sqlError('syntax_error', 'positional argument cannot follow named argument');
    const { name: key = '', arg } = node.NamedArgExpr;
    if (named.has(key)) throw sqlError('syntax_error', `argument name ${quoted(key)} used more than once`);
    named.set(key, required(arg));
  }
  const parameters = scalarOverloads(name).find((overload) => overload.parameters)?.parameters;
  if (!parameters) throw unsupported(`a named argument of ${name}`);
  const open = parameters.slice(firstNamed);
  const unknown = [...named.keys()].find((key) => !open.some((parameter) => parameter.name === key));
  if (unknown !== undefined) {
    throw sqlError('undefined_function', `function ${name} has no argument ${quoted(unknown)} left to give`);
  }
  const rest = open.map((parameter) => named.get(parameter.name) ?? { A_Const: { sval: { sval: parameter.default } } });
  return { ...call, args: [...args.slice(0, firstNamed), ...rest] };
}

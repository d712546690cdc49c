import type * as pg from 'libpg-query';
import type { Expression } from '../expressions/expression.js';
import { sqlError, unsupported } from '../types/errors.js';
import { type Clause, enclosing } from './clause.js';
import { namesOf } from './parse.js';
import { Scope, type ScopeColumn, splitReference } from './scope.js';

/** The nearest scope that passes the test, or else the clause's own, which then gives the error. */
function nearest(clause: Clause, test: (scope: Scope) => boolean): Scope {
  return (enclosing(clause).find(({ scope }) => test(scope)) ?? clause).scope;
}

/** What `*` or `table.*` stands for. Undefined for any other node. */
export function starColumns(clause: Clause, node: pg.Node): ScopeColumn[] | undefined {
  const fields = 'ColumnRef' in node ? (node.ColumnRef.fields ?? []) : [];
  if (!fields.some((field) => 'A_Star' in field)) return undefined;
  const { table } = splitReference(namesOf(fields));
  if (table !== undefined) return nearest(clause, ({ tables }) => tables.includes(table)).star(table);
  if (clause.scope === Scope.EMPTY) throw sqlError('syntax_error', 'SELECT * with no tables specified is not valid');
  return clause.scope.star();
}

export function resolveColumn(clause: Clause, { fields = [] }: pg.ColumnRef): Expression {
  const { table, name } = splitReference(namesOf(fields));
  const scope = nearest(clause, (each) => (table === undefined ? each.has(name) : each.tables.includes(table)));
  const owner = nearest(clause, ({ tables }) => tables.includes(name));
  const namesTable = table === undefined && !scope.has(name) && owner.tables.includes(name);
  if (!namesTable && !fields.some((field) => 'A_Star' in field)) return scope.resolve(name, table).expression;
  const only = namesTable ? owner.star(name).find(({ isWholeRow }) => isWholeRow) : undefined;
  if (only) return only.expression;
  throw unsupported('a whole row as a value');
}

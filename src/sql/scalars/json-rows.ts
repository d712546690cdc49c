import type * as pg from 'libpg-query';
import { type Expression, literal, TRUE } from '../../expressions/expression.js';
import { JSON_AGG_OF_ROWS, ROW_JSON } from '../../functions/json/building.js';
import { computed, reference } from '../../plan/attribute.js';
import { extended } from '../../plan/logical.js';
import { sqlError, unsupported } from '../../types/errors.js';
import type { Relation } from '../clause.js';
import { Scope } from '../scope.js';
import { settled } from '../typing/coercion.js';
import { callFunction } from '../typing/overloads.js';
import { starColumns, wholeRow } from './bind-column.js';
import type { Binder } from './binder.js';
import { when } from './terms.js';

// There is no type for rows. Where a function would make JSON of one, it is given the row as a json object.

const TAKES_ROWS = /^((row_)?to_json|to_jsonb|jsonb?_(agg|object_agg|build_array|build_object))$/;

const COMMA = literal(',', 'text');

/** Adds a column that tells a row that an outer join did not find, which is NULL, from one whose values all are. */
export function withPresence({ plan, scope }: Relation): Relation {
  const marker = computed(TRUE);
  const columns = scope.columns.map((column) => ({ presence: reference(marker), ...column }));
  return { plan: extended(plan, [marker]), scope: new Scope(columns, scope.tables) };
}

function objectOf(fields: readonly { name: string; expression: Expression }[], separator: Expression): Expression {
  const members = fields.flatMap(({ name, expression }) => [
    literal(JSON.stringify(name), 'json'),
    callFunction('to_json', [settled(expression)]),
  ]);
  return callFunction(ROW_JSON, [separator, ...members]);
}

/** Undefined if the node is not a row. */
function rowAsJson(binder: Binder, node: pg.Node, separator: Expression = COMMA): Expression | undefined {
  const { clause } = binder;
  const { binding } = clause.surroundings;
  if ('RowExpr' in node) {
    const values = (node.RowExpr.args ?? []).flatMap(
      (arg) =>
        starColumns(clause, arg)?.map(({ expression }) => expression) ??
        binding.nested(undefined, () => rowAsJson(binder, arg) ?? binder.bind(arg)),
    );
    return objectOf(
      values.map((expression, at) => ({ name: `f${at + 1}`, expression })),
      separator,
    );
  }
  const columns = 'ColumnRef' in node ? wholeRow(clause, node.ColumnRef) : undefined;
  if (!columns || columns.at(0)?.isWholeRow) return undefined;
  const presence = columns.at(0)?.presence;
  const object = objectOf(columns, separator);
  return presence ? when(presence, object) : object;
}

/** The arguments of a call, and the function that is to take them. */
export function bindArguments(binder: Binder, name: string, node: pg.FuncCall): { called: string; args: Expression[] } {
  if (!TAKES_ROWS.test(name)) return { called: name, args: binder.bindAll(node.args) };
  const written = node.args ?? [];
  const breaksLines = name === 'row_to_json' && written.length === 2 ? binder.condition(written[1], name) : undefined;
  const separator = breaksLines && when(breaksLines, literal(',\n ', 'text'), COMMA);
  const rows = written.map((arg) => rowAsJson(binder, arg, separator));
  const args = written.map((arg, at) => rows[at] ?? binder.bind(arg));
  if (node.agg_distinct && rows.some(Boolean)) throw unsupported('DISTINCT on a whole row');
  if (name === 'row_to_json' && !rows[0]) {
    throw sqlError('undefined_function', 'row_to_json takes a row', { hint: 'to_json takes any other value.' });
  }
  return { called: name === 'json_agg' && rows[0] ? JSON_AGG_OF_ROWS : name, args };
}

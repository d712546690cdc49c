import type * as pg from 'libpg-query';
import { type Expression, literal } from '../../expressions/expression.js';
import { SCHEMA } from '../../functions/system.js';
import { quoteIdentifier } from '../../functions/text/quoting.js';
import type { Attribute } from '../../plan/attribute.js';
import { EMPTY_SNAPSHOT } from '../../storage/snapshot.js';
import type { TableColumn, TableDefinition } from '../../storage/table.js';
import { DogearError, quoted, sqlError, unsupported } from '../../types/errors.js';
import { meantName } from '../../types/loose-name.js';
import { Binding, type Circumstances, presentCircumstances } from '../binding.js';
import { plainClause } from '../clause.js';
import { namesOf, parseSql, required, selectOf } from '../parse.js';
import { ExpressionBinder } from '../scalars/bind-expression.js';
import { Scope } from '../scope.js';
import { outermost } from '../select/bind-select.js';
import { canCoerce, coerceAndFit } from '../typing/coercion.js';
import { standardName } from '../typing/type-names.js';
import { nodesIn, tokensOf, writtenText } from './source-text.js';

// Defaults and checks are stored as SQL and bound when they are used, so that `now()` is that of the write.

type Columns = Pick<TableDefinition, 'name' | 'columns'>;

/** As much of a binding as a stored expression can see. */
export interface Moment {
  readonly circumstances: Circumstances;
}

const PREFIX = 'SELECT WHERE ';

function parseExpression(sql: string): pg.Node {
  return required(selectOf(parseSql(PREFIX + sql)[0]).whereClause);
}

function columnRefs(node: pg.Node): pg.ColumnRef[] {
  return nodesIn(node).flatMap((part) => ('ColumnRef' in part ? [part.ColumnRef] : []));
}

/** The table's columns, whose ids are their positions unless `attributes` gives others. */
function scopeOf({ name, columns }: Columns, attributes?: readonly Attribute[]): Scope {
  const scope = Scope.of(
    name,
    columns.map((column) => column.name),
    columns.map(({ type }, at) => ({ id: attributes?.[at].id ?? at, type: type.name, modifiers: type.modifiers })),
  );
  return new Scope(
    scope.columns.map((column) => ({ ...column, schema: SCHEMA })),
    scope.tables,
  );
}

function binderFor(binding: Binding, clause: string, node: pg.Node, scope: Scope): ExpressionBinder {
  if (nodesIn(node).some((part) => 'SubLink' in part)) throw unsupported(`a subquery in ${clause}`);
  return new ExpressionBinder(plainClause(clause, outermost(binding), scope));
}

function bindStored({ circumstances }: Moment, sql: string, checked?: { table: Columns; scope: Scope }): Expression {
  const node = parseExpression(sql);
  const binding = new Binding(EMPTY_SNAPSHOT, sql, [], { ...presentCircumstances(), now: circumstances.now });
  try {
    if (!checked) return binderFor(binding, 'DEFAULT', node, Scope.EMPTY).bind(node);
    binding.noteFileNames(checked.table);
    return binderFor(binding, 'CHECK', node, checked.scope).condition(node);
  } catch (error) {
    // A position would be in the stored text, not in the request's.
    if (!(error instanceof DogearError)) throw error;
    throw new DogearError(error.code, error.message, { ...error.details, position: undefined });
  }
}

/** In the column's type. It is NULL for a column with no default, and for one with a counter. */
export function bindDefault(moment: Moment, column: TableColumn): Expression {
  const { name, type, default: sql } = column;
  if (sql === undefined) return literal(null, type.name);
  const value = bindStored(moment, sql);
  if (canCoerce(value.type, type.name, 'assignment')) return coerceAndFit(value, type, 'assignment');
  const message = `column ${quoted(name)} is of type ${type.name} but default expression is of type ${value.type}`;
  throw sqlError('datatype_mismatch', message, { hint: 'You will need to rewrite or cast the expression.' });
}

/** The text to store for a column's DEFAULT clause, which ends by the byte `limit`. A bare NULL is no default. */
export function defaultText(binding: Binding, column: TableColumn, node: pg.Node, limit?: number): string | undefined {
  if ('A_Const' in node && node.A_Const.isnull) return undefined;
  if (columnRefs(node).length > 0) throw unsupported('a column reference in DEFAULT');
  let sql = writtenText(binding, 'default', node, limit);
  // A string keeps its first type if the column's is changed. The fields of an interval type decide how it is read.
  const { name, modifiers } = column.type;
  if ('A_Const' in node && node.A_Const.sval && !(name.startsWith('interval') && modifiers))
    sql += `::${name.startsWith('bpchar') ? name : standardName(name)}`;
  bindDefault(binding, { ...column, default: sql });
  return sql;
}

/** A condition on the table's columns, whose ids are their positions unless `attributes` gives others. */
export function bindCheck(moment: Moment, table: Columns, sql: string, attributes?: readonly Attribute[]): Expression {
  return bindStored(moment, sql, { table, scope: scopeOf(table, attributes) });
}

/** The text to store for a CHECK, which names each column as the table does, and nothing else. */
export function checkText(table: Columns, written: string): string {
  bindCheck({ circumstances: presentCircumstances() }, table, written);
  return withColumnNames(written, (name) => {
    const meant = meantName(name, table.columns);
    if (table.columns.some((column) => column.name === meant)) return meant;
    throw unsupported('a whole row in CHECK');
  });
}

/** The USING clause of a change of type, on the table's columns by their positions. */
export function bindUsing(binding: Binding, table: Columns, node: pg.Node): Expression {
  binding.noteFileNames(table);
  return binderFor(binding, 'USING', node, scopeOf(table)).bind(node);
}

export function columnsOfCheck(sql: string): string[] {
  return [...new Set(columnRefs(parseExpression(sql)).flatMap(({ fields }) => namesOf(fields).slice(-1)))];
}

/** Writes each column of a check under the name that `rename` gives it, without that of its table. */
export function withColumnNames(sql: string, rename: (name: string) => string): string {
  const tokens = tokensOf(sql);
  const bytes = Buffer.from(sql);
  const places = new Map(tokens.map(({ start }, at) => [start + PREFIX.length, at]));
  const references = columnRefs(parseExpression(sql)).sort((a, b) => required(a.location) - required(b.location));
  let [text, copied] = ['', 0];
  for (const { fields, location } of references) {
    const names = namesOf(fields);
    const first = required(places.get(required(location)));
    text += bytes.toString('utf8', copied, tokens[first].start) + quoteIdentifier(rename(names[names.length - 1]));
    // Each part of the name is followed by a dot, or first by UESCAPE and its character.
    const last = names.reduce(
      (before) => before + (/^uescape$/i.test(tokens.at(before + 3)?.text ?? '') ? 4 : 2),
      first - 2,
    );
    copied = tokens[last].end;
  }
  return text + bytes.toString('utf8', copied);
}

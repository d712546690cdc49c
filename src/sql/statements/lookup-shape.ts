import type * as pg from 'libpg-query';
import { columnRef } from '../../expressions/expression.js';
import type { Snapshot } from '../../storage/snapshot.js';
import type { Table } from '../../storage/table.js';
import type { Parameter } from '../binding.js';
import { builtInName, namesOf } from '../parse.js';
import { coerce } from '../typing/coercion.js';
import { comparable } from '../typing/comparable.js';
import { resolveOperator } from '../typing/overloads.js';
import { parameterLiteral } from '../typing/parameters.js';

/** A parameter whose one use is `column = $n`, where WHERE and HAVING say nothing else of that column. */
export interface KeyParameter {
  readonly column: number;
  /** The text of the constant that the binder makes of a value. Throws if the value is not of the column's type. */
  readonly textOf: (value: Parameter) => string | null;
}

/** The nodes of one kind anywhere in a tree. */
function findAll<Found>(tree: unknown, kind: string, found: Found[] = []): Found[] {
  if (typeof tree !== 'object' || tree === null) return found;
  for (const [key, part] of Object.entries(tree)) {
    if (key === kind) found.push(part as Found);
    findAll(part, kind, found);
  }
  return found;
}

function conjunctsOf(node: pg.Node | undefined): pg.Node[] {
  if (node && 'BoolExpr' in node && node.BoolExpr.boolop === 'AND_EXPR')
    return (node.BoolExpr.args ?? []).flatMap(conjunctsOf);
  return node ? [node] : [];
}

function keyParameter({ columns }: Table, column: number): KeyParameter {
  const { type } = resolveOperator('=', [columnRef(0, columns[column].type.name), parameterLiteral(null)]).args[1];
  return {
    column,
    textOf(value) {
      const key = comparable(coerce(parameterLiteral(value), type));
      return key.kind === 'literal' ? key.text : null;
    },
  };
}

/**
 * If a statement that was bound without error reads just one table, and each of its parameters is a `KeyParameter`: that
 * table and those parameters, in order. Their values then decide nothing in binding or planning but those constants.
 */
export function lookupShape(
  statement: pg.Node,
  snapshot: Snapshot,
): { table: Table; parameters: KeyParameter[] } | undefined {
  const select = 'SelectStmt' in statement ? statement.SelectStmt : {};
  const [from, ...others] = select.fromClause ?? [];
  if (!select.fromClause || others.length > 0 || !('RangeVar' in from) || from.RangeVar.alias?.colnames)
    return undefined;
  const table = snapshot.tables.get(from.RangeVar.relname ?? '');
  if (!table || table.partitioning || findAll(select, 'SelectStmt').length > 0) return undefined;
  const positionOf = ({ fields }: pg.ColumnRef) =>
    table.columns.findIndex(({ name }) => name === namesOf(fields).at(-1));
  const mentioned = findAll<pg.ColumnRef>([select.whereClause, select.havingClause], 'ColumnRef').map(positionOf);
  if (mentioned.includes(-1)) return undefined;

  const parameters = new Map<number, KeyParameter>();
  for (const conjunct of conjunctsOf(select.whereClause)) {
    const { kind, name, lexpr, rexpr } = 'A_Expr' in conjunct ? conjunct.A_Expr : ({} as pg.A_Expr);
    if (kind !== 'AEXPR_OP' || builtInName(name) !== '=' || !lexpr || !rexpr) continue;
    const [column, value] = 'ParamRef' in lexpr ? [rexpr, lexpr] : [lexpr, rexpr];
    if (!('ColumnRef' in column) || !('ParamRef' in value)) continue;
    const position = positionOf(column.ColumnRef);
    if (mentioned.indexOf(position) === mentioned.lastIndexOf(position))
      parameters.set(value.ParamRef.number ?? 0, keyParameter(table, position));
  }
  const inOrder = findAll(select, 'ParamRef').map((_, at) => parameters.get(at + 1));
  return inOrder.every((parameter) => parameter !== undefined) ? { table, parameters: inOrder } : undefined;
}

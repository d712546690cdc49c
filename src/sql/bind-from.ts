import type * as pg from 'libpg-query';
import { type Expression, logical, TRUE } from '../expressions/expression.js';
import { newId } from '../plan/attribute.js';
import type { Logical, Query } from '../plan/logical.js';
import { requireTable } from '../storage/snapshot.js';
import { quoted, sqlError, unsupported } from '../types/errors.js';
import { ExpressionBinder } from './bind-expression.js';
import { type Binding, tableName } from './binding.js';
import { unify } from './coercion.js';
import { sharedModifiers, withModifiers } from './modifiers.js';
import { callOperator } from './overloads.js';
import { describeKind, locationOf, namesOf, refuse, required } from './parse.js';
import { Scope, type ScopeColumn } from './scope.js';

/** Rows, and the names by which their columns are known. */
export interface Relation {
  readonly plan: Logical;
  readonly scope: Scope;
}

/** The alias's column names replace the first of `names`. */
function renamed(names: readonly string[], alias: pg.Alias | undefined): string[] {
  const given = namesOf(alias?.colnames);
  if (given.length <= names.length) return [...given, ...names.slice(given.length)];
  const message = `table ${quoted(alias?.aliasname ?? '')} has ${names.length} columns available but ${given.length} columns specified`;
  throw sqlError('invalid_column_reference', message);
}

function joinPlan(type: pg.JoinType | undefined, left: Logical, right: Logical, condition: Expression): Logical {
  if (type === 'JOIN_RIGHT') return joinPlan('JOIN_LEFT', right, left, condition);
  return {
    kind: 'join',
    type: type === 'JOIN_LEFT' ? 'left' : type === 'JOIN_FULL' ? 'full' : 'inner',
    left,
    right,
    condition,
  };
}

/** USING: each name becomes one merged column, and these come first. */
function joinUsing(type: pg.JoinType | undefined, left: Relation, right: Relation, names: readonly string[]): Relation {
  const twice = names.find((name, at) => names.indexOf(name) !== at);
  if (twice !== undefined)
    throw sqlError('duplicate_column', `column ${quoted(twice)} appears more than once in USING`);
  const pairs = names.map((name) => [left.scope.resolve(name), right.scope.resolve(name)]);
  const merged = pairs.map(([first, second]): ScopeColumn => {
    const args = unify([first.expression, second.expression], 'JOIN/USING');
    const expression: Expression =
      type === 'JOIN_FULL'
        ? withModifiers({ kind: 'coalesce', type: args[0].type, args }, sharedModifiers(args))
        : args[type === 'JOIN_RIGHT' ? 1 : 0];
    return { table: null, name: first.name, expression };
  });
  const both = left.scope.beside(right.scope);
  const used = new Set(pairs.flat());
  const columns = both.columns.map((column) => (used.has(column) ? { ...column, qualifiedOnly: true } : column));
  const equalities = pairs.map(([first, second]) => callOperator('=', first.expression, second.expression));
  return {
    plan: joinPlan(type, left.plan, right.plan, logical('and', equalities)),
    scope: new Scope([...merged, ...columns], both.tables),
  };
}

export class FromBinder {
  constructor(
    private readonly binding: Binding,
    private readonly bindSubquery: (statement: pg.SelectStmt) => Query,
  ) {}

  /** With no FROM clause there is one row with no columns. */
  bind(items: readonly pg.Node[] = []): Relation {
    if (items.length === 0) return { plan: { kind: 'values', columns: [], rows: [[]] }, scope: Scope.EMPTY };
    return items
      .map((item) => this.item(item))
      .reduce((left, right) => ({
        plan: joinPlan('JOIN_INNER', left.plan, right.plan, TRUE),
        scope: left.scope.beside(right.scope),
      }));
  }

  private item(node: pg.Node): Relation {
    return this.binding.nested(locationOf(node), () => {
      if ('JoinExpr' in node) return this.join(node.JoinExpr);
      this.binding.countTable();
      if ('RangeVar' in node) return this.table(node.RangeVar);
      if ('RangeSubselect' in node) return this.subquery(node.RangeSubselect);
      throw unsupported('RangeFunction' in node ? 'a function in FROM' : describeKind(node));
    });
  }

  private table(node: pg.RangeVar): Relation {
    const table = requireTable(this.binding.snapshot, tableName(node, 'undefined_table'));
    const columns = table.columns.map(({ type }) => ({ id: newId(), type: type.name }));
    const names = table.columns.map(({ name }) => name);
    const declared = columns.map((column, at) => ({ ...column, modifiers: table.columns[at].type.modifiers }));
    return {
      plan: { kind: 'scan', table, columns },
      scope: Scope.of(node.alias?.aliasname ?? table.name, renamed(names, node.alias), declared),
    };
  }

  private subquery({ subquery, alias, lateral }: pg.RangeSubselect): Relation {
    refuse({ LATERAL: lateral });
    const { plan, columns } = this.bindSubquery((required(subquery) as { SelectStmt: pg.SelectStmt }).SelectStmt);
    const names = columns.map(({ name }) => name);
    return { plan, scope: Scope.of(alias?.aliasname ?? null, renamed(names, alias), columns) };
  }

  private join(node: pg.JoinExpr): Relation {
    refuse({ 'an alias for USING': node.join_using_alias });
    const { plan, scope } = this.joinSides(node, this.item(required(node.larg)), this.item(required(node.rarg)));
    const table = node.alias?.aliasname;
    if (table === undefined) return { plan, scope };
    const visible = scope.star();
    const names = visible.map(({ name }) => name);
    const columns = renamed(names, node.alias).map((name, at) => ({ table, name, expression: visible[at].expression }));
    return { plan, scope: new Scope(columns, [table]) };
  }

  private joinSides(
    { jointype, isNatural, usingClause, quals }: pg.JoinExpr,
    left: Relation,
    right: Relation,
  ): Relation {
    if (usingClause) return joinUsing(jointype, left, right, namesOf(usingClause));
    if (isNatural) {
      const shared = left.scope.star().filter(({ name }) => right.scope.has(name));
      return joinUsing(jointype, left, right, [...new Set(shared.map(({ name }) => name))]);
    }
    const scope = left.scope.beside(right.scope);
    const condition = quals ? new ExpressionBinder(this.binding, scope, 'JOIN/ON').condition(quals) : TRUE;
    return { plan: joinPlan(jointype, left.plan, right.plan, condition), scope };
  }
}

import type * as pg from 'libpg-query';
import { type Expression, literal, logical } from '../expressions/expression.js';
import { aggregateOverloads } from '../functions/registry.js';
import { parseDecimal, whole } from '../types/decimal.js';
import { limitError, quoted, sqlError, unsupported } from '../types/errors.js';
import { fitsInteger, readInteger } from '../types/integer.js';
import { LIMITS } from '../types/limits.js';
import { type SqlType, TYPES } from '../types/sql-type.js';
import { checkedText } from '../types/text.js';
import type { Aggregation } from './aggregation.js';
import type { Binding } from './binding.js';
import { coerceAndFit, coerceArgument, fold, settled, unify } from './coercion.js';
import { sharedModifiers, withModifiers } from './modifiers.js';
import { callFunction, callOperator } from './overloads.js';
import { describeKind, itemsOf, kindOf, locationOf, namesOf, refuse, required } from './parse.js';
import { between, inList, isTrueTest, negated, notDistinct, nullIf, testNull } from './predicates.js';
import { type Scope, splitReference } from './scope.js';
import { bindType } from './type-names.js';

const FEATURE_NAMES: Readonly<Record<string, string | undefined>> = {
  SubLink: 'a subquery in an expression',
  RowExpr: 'a row constructor',
  A_ArrayExpr: 'an array',
  A_Indirection: 'a subscript or field selection',
  MinMaxExpr: 'GREATEST or LEAST',
  GroupingFunc: 'GROUPING',
  GroupingSet: 'GROUPING SETS, ROLLUP or CUBE',
  SetToDefault: 'DEFAULT here',
};

function constant(node: pg.A_Const): Expression {
  if (node.ival) return literal(node.ival.ival ?? 0, 'integer');
  if (node.boolval) return literal(Number(node.boolval.boolval ?? false), 'boolean');
  if (node.bsval) throw unsupported('a bit string');
  if (!node.fval) return literal(node.sval ? (node.sval.sval ?? '') : null, 'unknown');
  const text = required(node.fval.fval);
  const integer = readInteger(text);
  if (integer === undefined) return literal(parseDecimal(text.replaceAll('_', '')), 'numeric');
  if (fitsInteger(integer, 'integer')) return literal(Number(integer), 'integer');
  return literal(whole(integer), fitsInteger(integer, 'bigint') ? 'bigint' : 'numeric');
}

const sizes = new WeakMap<Expression, number>();

/** Forms such as BETWEEN repeat an operand, so a short text can stand for a huge tree. */
function checkSize(expression: Expression): number {
  if (!('args' in expression)) return 1;
  const size = sizes.get(expression) ?? expression.args.reduce((sum, arg) => sum + checkSize(arg), 1);
  sizes.set(expression, size);
  if (size <= LIMITS.expressionNodes) return size;
  throw limitError(
    'statement_too_complex',
    `an expression may have at most ${LIMITS.expressionNodes} operators and operands`,
  );
}

/** The last part of a name that may be qualified by `pg_catalog`. */
function builtInName(nodes: pg.Node[] | undefined): string {
  return namesOf(nodes)
    .join('.')
    .replace(/^pg_catalog\./, '');
}

/** Binds the expressions of one clause. Without an `aggregation`, aggregates are not allowed in it. */
export class ExpressionBinder {
  constructor(
    private readonly binding: Binding,
    private readonly scope: Scope,
    private readonly clause: string,
    private readonly aggregation?: Aggregation,
  ) {}

  bind(node: pg.Node | undefined): Expression {
    const present = required(node);
    return this.binding.nested(locationOf(present), () => {
      const expression = this.dispatch(present);
      checkSize(expression);
      return expression;
    });
  }

  condition(node: pg.Node | undefined, construct = this.clause): Expression {
    return this.binding.nested(node && locationOf(node), () => coerceArgument(this.bind(node), 'boolean', construct));
  }

  private bindAll(nodes: readonly pg.Node[] | undefined): Expression[] {
    return (nodes ?? []).map((node) => this.bind(node));
  }

  private dispatch(node: pg.Node): Expression {
    if ('A_Const' in node) return constant(node.A_Const);
    if ('ColumnRef' in node) return this.column(node.ColumnRef);
    if ('ParamRef' in node) {
      const text = this.binding.parameter(node.ParamRef.number ?? 0);
      return literal(text === null ? null : checkedText(text), 'unknown');
    }
    if ('A_Expr' in node) return this.operator(node.A_Expr);
    if ('BoolExpr' in node) return this.logical(node.BoolExpr);
    if ('FuncCall' in node) return this.call(node.FuncCall);
    if ('TypeCast' in node) {
      const value = this.bind(node.TypeCast.arg);
      const type = bindType(required(node.TypeCast.typeName));
      return withModifiers(coerceAndFit(value, type, 'explicit'), type.modifiers);
    }
    if ('NullTest' in node)
      return negated(testNull(this.bind(node.NullTest.arg)), node.NullTest.nulltesttype !== 'IS_NULL');
    if ('BooleanTest' in node) return this.booleanTest(node.BooleanTest);
    if ('CaseExpr' in node) return this.case(node.CaseExpr);
    if ('CoalesceExpr' in node) {
      const args = unify(this.bindAll(node.CoalesceExpr.args), 'COALESCE');
      return withModifiers(fold({ kind: 'coalesce', type: args[0].type, args }), sharedModifiers(args));
    }
    if ('SQLValueFunction' in node) return this.clock(node.SQLValueFunction);
    if ('CollateClause' in node) return this.collate(node.CollateClause);
    throw unsupported(FEATURE_NAMES[kindOf(node)] ?? describeKind(node));
  }

  private column({ fields = [] }: pg.ColumnRef): Expression {
    const { table, name } = splitReference(namesOf(fields));
    const namesTable = table === undefined && this.scope.tables.includes(name) && !this.scope.has(name);
    if (namesTable || fields.some((field) => 'A_Star' in field)) throw unsupported('a whole row as a value');
    return this.scope.resolve(name, table).expression;
  }

  private operator({ kind, name, lexpr, rexpr }: pg.A_Expr): Expression {
    const operator = builtInName(name);
    if (!lexpr) return callOperator(operator, this.bind(rexpr));
    const left = this.bind(lexpr);
    switch (kind) {
      case 'AEXPR_OP':
      case 'AEXPR_LIKE':
      case 'AEXPR_ILIKE':
        if (/^!?~\*?$/.test(operator)) throw unsupported('a regular expression');
        return callOperator(operator, left, this.bind(rexpr));
      case 'AEXPR_DISTINCT':
      case 'AEXPR_NOT_DISTINCT':
        return negated(notDistinct(left, this.bind(rexpr)), kind === 'AEXPR_DISTINCT');
      case 'AEXPR_NULLIF':
        return nullIf(left, this.bind(rexpr));
      case 'AEXPR_IN':
        return negated(inList(left, this.bindAll(itemsOf(rexpr))), operator === '<>');
      case 'AEXPR_BETWEEN':
      case 'AEXPR_NOT_BETWEEN':
      case 'AEXPR_BETWEEN_SYM':
      case 'AEXPR_NOT_BETWEEN_SYM': {
        const [low, high] = this.bindAll(itemsOf(rexpr));
        return negated(between(left, low, high, kind.endsWith('SYM')), kind.includes('NOT'));
      }
      default:
        throw unsupported(kind === 'AEXPR_SIMILAR' ? 'SIMILAR TO' : 'ANY or ALL');
    }
  }

  private logical({ boolop, args = [] }: pg.BoolExpr): Expression {
    const word = required(boolop).replace('_EXPR', '');
    const conditions = args.map((arg) => this.condition(arg, word));
    return word === 'NOT' ? negated(conditions[0], true) : fold(logical(word === 'AND' ? 'and' : 'or', conditions));
  }

  private booleanTest({ arg, booltesttype }: pg.BooleanTest): Expression {
    const test = required(booltesttype);
    const value = this.condition(arg, test.replaceAll('_', ' '));
    const holds = test.endsWith('UNKNOWN') ? testNull(value) : isTrueTest(negated(value, test.endsWith('FALSE')));
    return negated(holds, test.includes('NOT'));
  }

  private case({ arg, args = [], defresult }: pg.CaseExpr): Expression {
    const subject = arg && settled(this.bind(arg));
    const whens = args.flatMap((node) => ('CaseWhen' in node ? [node.CaseWhen] : []));
    const tests = whens.map(({ expr }) =>
      subject ? callOperator('=', subject, this.bind(expr)) : this.condition(expr, 'CASE/WHEN'),
    );
    // PostgreSQL looks at ELSE first when it chooses the type.
    const fallback = defresult ? this.bind(defresult) : literal(null, 'unknown');
    const [otherwise, ...results] = unify([fallback, ...whens.map(({ result }) => this.bind(result))], 'CASE');
    return fold({
      kind: 'case',
      type: otherwise.type,
      args: [...tests.flatMap((test, at) => [test, results[at]]), otherwise],
    });
  }

  private call(node: pg.FuncCall): Expression {
    const name = builtInName(node.funcname);
    refuse({
      'a window function': node.over,
      'ORDER BY or WITHIN GROUP in an aggregate': node.agg_order,
      VARIADIC: node.func_variadic,
    });
    if (aggregateOverloads(name).length > 0) return this.aggregate(name, node);
    const result = this.scalarCall(name, this.bindAll(node.args));
    if (!(node.agg_star ?? node.agg_distinct ?? node.agg_filter)) return result;
    throw sqlError('wrong_object_type', `*, DISTINCT or FILTER specified, but ${name} is not an aggregate function`);
  }

  private scalarCall(name: string, args: readonly Expression[]): Expression {
    if (args.length === 0 && name === 'now') return literal(this.binding.circumstances.now, 'timestamptz');
    if (args.length === 0 && name === 'random') {
      if (this.clause === 'JOIN/ON') throw unsupported('random() in a join condition');
      return { kind: 'random', type: 'double precision', seed: this.binding.newSeed() };
    }
    return callFunction(name, args);
  }

  private aggregate(name: string, node: pg.FuncCall): Expression {
    if (!this.aggregation) throw sqlError('grouping_error', `aggregate functions are not allowed in ${this.clause}`);
    const inner = new ExpressionBinder(this.binding, this.scope, 'the argument of an aggregate');
    const filter = node.agg_filter && inner.condition(node.agg_filter, 'FILTER');
    const args = node.agg_star ? null : inner.bindAll(node.args);
    return this.aggregation.add(name, args, { distinct: node.agg_distinct ?? false, filter });
  }

  private clock({ op, typmod = 0 }: pg.SQLValueFunction): Expression {
    const keyword = required(op).replace(/^SVFOP_|_N$/g, '');
    const name = ({ CURRENT_DATE: 'date', CURRENT_TIMESTAMP: 'timestamptz', LOCALTIMESTAMP: 'timestamp' } as const)[
      keyword
    ];
    if (!name) throw unsupported(keyword);
    const type: SqlType = typmod < 0 ? { name } : { name, modifiers: [Math.min(typmod, 6)] };
    return coerceAndFit(literal(this.binding.circumstances.now, 'timestamptz'), type, 'explicit');
  }

  private collate({ arg, collname }: pg.CollateClause): Expression {
    const value = this.bind(arg);
    const name = builtInName(collname);
    if (!['C', 'POSIX', 'ucs_basic', 'default'].includes(name)) throw unsupported(`collation ${quoted(name)}`);
    if (TYPES[value.type].storage === 'text') return value;
    throw sqlError('datatype_mismatch', `collations are not supported by type ${value.type}`);
  }
}

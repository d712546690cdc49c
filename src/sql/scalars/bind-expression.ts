import type * as pg from 'libpg-query';
import { type Expression, literal, logical } from '../../expressions/expression.js';
import { parseDecimal, whole } from '../../types/decimal.js';
import { limitError, quoted, sqlError, unsupported } from '../../types/errors.js';
import { fitsInteger, readInteger } from '../../types/integer.js';
import { LIMITS } from '../../types/limits.js';
import { type SqlType, TYPES } from '../../types/sql-type.js';
import type { Binding } from '../binding.js';
import type { Clause } from '../clause.js';
import { builtInName, describeKind, kindOf, locationOf, required } from '../parse.js';
import { bindSubLink } from '../subqueries/bind-sublink.js';
import { coerceAndFit, coerceArgument, fold, settled, unify } from '../typing/coercion.js';
import { sharedModifiers, withModifiers } from '../typing/modifiers.js';
import { callFunction, callOperator } from '../typing/overloads.js';
import { parameterLiteral } from '../typing/parameters.js';
import { bindType } from '../typing/type-names.js';
import { arrayConstructor, subscripted } from './bind-array.js';
import { bindCall, bindGrouping } from './bind-call.js';
import { resolveColumn, starColumns, wholeRow } from './bind-column.js';
import { bindOperator, extreme } from './bind-operator.js';
import type { Binder } from './binder.js';
import { isTrueTest, negated, testNull } from './predicates.js';

const FEATURE_NAMES: Readonly<Record<string, string | undefined>> = {
  RowExpr: 'a row as a value',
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

function notTrue(predicate: Expression): Expression {
  return negated(isTrueTest(predicate), true);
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

/** Binds the expressions of one clause. */
export class ExpressionBinder implements Binder {
  private readonly binding: Binding;

  constructor(readonly clause: Clause) {
    this.binding = clause.surroundings.binding;
  }

  within(changes: Partial<Clause>): ExpressionBinder {
    return new ExpressionBinder({ ...this.clause, ...changes });
  }

  /** A binder for what is evaluated only if some more conditions hold. */
  private guardedBy(conditions: () => Expression[]): ExpressionBinder {
    const { guards } = this.clause;
    return this.within({ guards: () => [...(guards?.() ?? []), ...conditions()] });
  }

  /** Binds each node as what is evaluated only if the results before it leave the answer open. */
  private bindInTurn(
    nodes: readonly pg.Node[] = [],
    leavesOpen: (earlier: Expression) => Expression,
    bind: (binder: ExpressionBinder, node: pg.Node) => Expression,
  ): Expression[] {
    const results: Expression[] = [];
    for (const [at, node] of nodes.entries()) {
      results.push(
        bind(
          this.guardedBy(() => results.slice(0, at).map(leavesOpen)),
          node,
        ),
      );
    }
    return results;
  }

  bind(node: pg.Node | undefined): Expression {
    const present = required(node);
    return this.binding.nested(locationOf(present), () => {
      const expression = this.dispatch(present);
      checkSize(expression);
      return expression;
    });
  }

  condition(node: pg.Node | undefined, construct = this.clause.name): Expression {
    return this.binding.nested(node && locationOf(node), () => coerceArgument(this.bind(node), 'boolean', construct));
  }

  /** A condition that keeps rows. Its conjuncts may run in any order, so none guards another. */
  filter(node: pg.Node): Expression {
    if (!('BoolExpr' in node) || node.BoolExpr.boolop !== 'AND_EXPR') return this.condition(node);
    const predicate = logical(
      'and',
      (node.BoolExpr.args ?? []).map((arg) => this.binding.nested(undefined, () => this.filter(arg))),
    );
    checkSize(predicate);
    return predicate;
  }

  row(node: pg.Node | undefined): Expression[] {
    const present = required(node);
    if ('RowExpr' in present) return (present.RowExpr.args ?? []).flatMap((arg) => this.star(arg) ?? this.bind(arg));
    if ('SubLink' in present && present.SubLink.subLinkType === 'EXPR_SUBLINK') {
      return this.binding.nested(locationOf(present), () => [...bindSubLink(this, present.SubLink)]);
    }
    return [this.bind(present)];
  }

  private star(node: pg.Node): Expression[] | undefined {
    return starColumns(this.clause, node)?.map(({ expression }) => expression);
  }

  bindAll(nodes: readonly pg.Node[] | undefined): Expression[] {
    return (nodes ?? []).map((node) => this.bind(node));
  }

  private dispatch(node: pg.Node): Expression {
    if ('A_Const' in node) return constant(node.A_Const);
    if ('ColumnRef' in node) return resolveColumn(this.clause, node.ColumnRef);
    if ('ParamRef' in node) return parameterLiteral(this.binding.parameter(node.ParamRef.number ?? 0));
    if ('A_ArrayExpr' in node) return arrayConstructor(this.bindAll(node.A_ArrayExpr.elements));
    if ('A_Indirection' in node) return this.subscripted(node.A_Indirection);
    if ('A_Expr' in node) return bindOperator(this, node.A_Expr);
    if ('BoolExpr' in node) return this.logical(node.BoolExpr);
    if ('FuncCall' in node) return bindCall(this, node.FuncCall);
    if ('GroupingFunc' in node) return bindGrouping(this, node.GroupingFunc);
    if ('SubLink' in node) {
      const values = bindSubLink(this, node.SubLink);
      if (values.length === 1) return values[0];
      throw sqlError('syntax_error', 'subquery must return only one column');
    }
    if ('MinMaxExpr' in node)
      return extreme(node.MinMaxExpr.op === 'IS_LEAST' ? 'LEAST' : 'GREATEST', this.bindAll(node.MinMaxExpr.args));
    if ('TypeCast' in node) return this.cast(node.TypeCast);
    if ('NullTest' in node) {
      const { arg, nulltesttype } = node.NullTest;
      const whole = arg && 'ColumnRef' in arg ? wholeRow(this.clause, arg.ColumnRef) : undefined;
      const values = whole?.map(({ expression }) => expression) ?? this.row(arg);
      return fold(
        logical(
          'and',
          values.map((value) => negated(testNull(value), nulltesttype !== 'IS_NULL')),
        ),
      );
    }
    if ('BooleanTest' in node) return this.booleanTest(node.BooleanTest);
    if ('CaseExpr' in node) return this.case(node.CaseExpr);
    if ('CoalesceExpr' in node) {
      const args = unify(
        this.bindInTurn(node.CoalesceExpr.args, testNull, (binder, arg) => binder.bind(arg)),
        'COALESCE',
      );
      return withModifiers(fold({ kind: 'coalesce', type: args[0].type, args }), sharedModifiers(args));
    }
    if ('SQLValueFunction' in node) return this.keywordValue(node.SQLValueFunction);
    if ('CollateClause' in node) return this.collate(node.CollateClause);
    throw unsupported(FEATURE_NAMES[kindOf(node)] ?? describeKind(node));
  }

  private cast({ arg, typeName }: pg.TypeCast): Expression {
    const type = bindType(required(typeName));
    const { element } = TYPES[type.name];
    const isWrittenOut = element && arg && 'A_ArrayExpr' in arg;
    const value = isWrittenOut ? arrayConstructor(this.bindAll(arg.A_ArrayExpr.elements), element) : this.bind(arg);
    return withModifiers(coerceAndFit(value, type, 'explicit'), type.modifiers);
  }

  private subscripted({ arg, indirection = [] }: pg.A_Indirection): Expression {
    const subscripts = indirection.map((step) => {
      if (!('A_Indices' in step)) throw unsupported('field selection');
      const { is_slice: isSlice = false, lidx, uidx } = step.A_Indices;
      return { isSlice, lower: lidx && this.bind(lidx), upper: uidx && this.bind(uidx) };
    });
    return subscripted(this.bind(arg), subscripts);
  }

  private logical({ boolop, args = [] }: pg.BoolExpr): Expression {
    const word = required(boolop).replace('_EXPR', '');
    const leavesOpen = (earlier: Expression) => notTrue(negated(earlier, word === 'AND'));
    const conditions = this.bindInTurn(args, leavesOpen, (binder, arg) => binder.condition(arg, word));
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
    const tests = this.bindInTurn(
      whens.map(({ expr }) => required(expr)),
      notTrue,
      (binder, test) => (subject ? callOperator('=', subject, binder.bind(test)) : binder.condition(test, 'CASE/WHEN')),
    );
    const reaching = (at: number) =>
      this.guardedBy(() => [...tests.slice(0, at).map(notTrue), ...tests.slice(at, at + 1)]);
    const branches = whens.map(({ result }, at) => reaching(at).bind(result));
    // PostgreSQL looks at ELSE first when it chooses the type.
    const fallback = defresult ? reaching(tests.length).bind(defresult) : literal(null, 'unknown');
    const [otherwise, ...results] = unify([fallback, ...branches], 'CASE');
    return fold({
      kind: 'case',
      type: otherwise.type,
      args: [...tests.flatMap((test, at) => [test, results[at]]), otherwise],
    });
  }

  private keywordValue({ op, typmod = 0 }: pg.SQLValueFunction): Expression {
    const keyword = required(op).replace(/^SVFOP_|_N$/g, '');
    if (keyword === 'CURRENT_SCHEMA') return callFunction('current_schema', []);
    if (keyword === 'CURRENT_CATALOG') return callFunction('current_database', []);
    const name = (
      {
        CURRENT_DATE: 'date',
        CURRENT_TIMESTAMP: 'timestamptz',
        LOCALTIMESTAMP: 'timestamp',
        LOCALTIME: 'time',
      } as const
    )[keyword];
    if (!name) throw unsupported(keyword);
    const type: SqlType = typmod < 0 ? { name } : { name, modifiers: [Math.min(typmod, 6)] };
    return coerceAndFit(literal(this.binding.circumstances.now, 'timestamptz'), type, 'explicit');
  }

  private collate({ arg, collname }: pg.CollateClause): Expression {
    const value = this.bind(arg);
    const name = builtInName(collname);
    if (!['C', 'POSIX', 'ucs_basic', 'default'].includes(name)) throw unsupported(`collation ${quoted(name)}`);
    const { category } = TYPES[TYPES[value.type].element ?? value.type];
    if (category === 'string' || category === 'unknown') return value;
    throw sqlError('datatype_mismatch', `collations are not supported by type ${value.type}`);
  }
}

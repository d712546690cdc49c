import { exactOverload } from '../functions/registry.js';
import { type TypeName, TYPES, type Value } from '../types/sql-type.js';

/** A typed expression as plain data. */
export type Expression = ColumnRef | Literal | Call | Connective | IsNull | Case | Coalesce | InList | Random;

/** `column` is an id in a logical plan, and a position in the input batch in a physical one. */
export interface ColumnRef {
  readonly kind: 'column';
  readonly type: TypeName;
  readonly column: number;
}

/** The value is in its type's text form, which loses nothing in JSON. */
export interface Literal {
  readonly kind: 'literal';
  readonly type: TypeName;
  readonly text: string | null;
}

interface Compound<Kind extends string> {
  readonly kind: Kind;
  readonly type: TypeName;
  readonly args: readonly Expression[];
}

/** The arguments have exactly the types of one overload. */
export interface Call extends Compound<'call'> {
  readonly name: string;
}

export type Connective = Compound<'and' | 'or'>;
export type IsNull = Compound<'is null'>;
export type Coalesce = Compound<'coalesce'>;

/** The arguments are pairs of a condition and its result, then the result otherwise. */
export type Case = Compound<'case'>;

/** Whether the one argument is among constants of its type, none of them NULL. */
export interface InList extends Compound<'in'> {
  readonly texts: readonly string[];
}

/** A number from 0 to 1 that depends only on `seed` and on how many rows the operator has read before. */
export interface Random {
  readonly kind: 'random';
  readonly type: 'double precision';
  readonly seed: number;
}

export function columnRef(column: number, type: TypeName): ColumnRef {
  return { kind: 'column', type, column };
}

export function literal(value: Value | null, type: TypeName): Literal {
  return { kind: 'literal', type, text: value === null ? null : TYPES[type].format(value) };
}

export function literalValue({ text, type }: Literal): Value | null {
  return text === null ? null : TYPES[type].parse(text);
}

export const TRUE = literal(1, 'boolean');
export const FALSE = literal(0, 'boolean');

export function isTrue(expression: Expression): boolean {
  return expression.kind === 'literal' && expression.text === TRUE.text && expression.type === 'boolean';
}

export function call(name: string, ...args: Expression[]): Call {
  const types = args.map((arg) => arg.type);
  return { kind: 'call', type: exactOverload(name, types).returns, name, args };
}

export function not(arg: Expression): Expression {
  return call('NOT', arg);
}

export function isNull(arg: Expression): Expression {
  return { kind: 'is null', type: 'boolean', args: [arg] };
}

export function logical(kind: 'and' | 'or', args: readonly Expression[]): Expression {
  if (args.length === 0) return kind === 'and' ? TRUE : FALSE;
  return args.length === 1 ? args[0] : { kind, type: 'boolean', args };
}

/** Whether two values of one type are equal or both NULL, given the test of equality. */
export function equalOrBothNull(equal: Expression, a: Expression, b: Expression): Expression {
  return { kind: 'coalesce', type: 'boolean', args: [equal, logical('and', [isNull(a), isNull(b)])] };
}

/** The two sides of an equality, and whether it also holds when both are NULL. */
export function asEquality(predicate: Expression): { sides: readonly Expression[]; nullSafe: boolean } | undefined {
  if (predicate.kind === 'call' && predicate.name === '=') return { sides: predicate.args, nullSafe: false };
  const equality = predicate.kind === 'coalesce' ? asEquality(predicate.args[0]) : undefined;
  if (!equality || predicate.kind !== 'coalesce') return undefined;
  const [a, b] = equality.sides;
  const isNullSafe = expressionKey(predicate) === expressionKey(equalOrBothNull(predicate.args[0], a, b));
  return isNullSafe ? { sides: equality.sides, nullSafe: true } : undefined;
}

export function conjuncts(expression: Expression): Expression[] {
  if (isTrue(expression)) return [];
  return expression.kind === 'and' ? expression.args.flatMap(conjuncts) : [expression];
}

/** Rebuilds an expression from the top down. Where `replace` answers, its answer stands for the whole subtree. */
export function rewrite(expression: Expression, replace: (node: Expression) => Expression | undefined): Expression {
  const replacement = replace(expression);
  if (replacement || !('args' in expression)) return replacement ?? expression;
  return { ...expression, args: expression.args.map((arg) => rewrite(arg, replace)) };
}

export function substitute(expression: Expression, values: ReadonlyMap<number, Expression>): Expression {
  return rewrite(expression, (part) => (part.kind === 'column' ? values.get(part.column) : undefined));
}

export function readsOnly(expression: Expression, ids: ReadonlySet<number>): boolean {
  return !contains(expression, (part) => part.kind === 'column' && !ids.has(part.column));
}

export function readsAny(expression: Expression, ids: ReadonlySet<number>): boolean {
  return contains(expression, (part) => part.kind === 'column' && ids.has(part.column));
}

/** Whether any node passes the test. */
export function contains(expression: Expression, test: (node: Expression) => boolean): boolean {
  return test(expression) || ('args' in expression && expression.args.some((arg) => contains(arg, test)));
}

export function sizeOf(expression: Expression): number {
  return 'args' in expression ? expression.args.reduce((size, arg) => size + sizeOf(arg), 1) : 1;
}

export function columnsOf(expressions: readonly Expression[]): Set<number> {
  const columns = new Set<number>();
  const visit = (node: Expression): void => {
    if (node.kind === 'column') columns.add(node.column);
    else if ('args' in node) node.args.forEach(visit);
  };
  expressions.forEach(visit);
  return columns;
}

/** A volatile expression must not be moved, nor split across tasks: either would change the rows that it counts. */
export function isVolatile(expression: Expression): boolean {
  return contains(expression, (node) => node.kind === 'random');
}

/** Equal for expressions that are written alike. */
export function expressionKey(expression: Expression): string {
  return JSON.stringify(expression);
}

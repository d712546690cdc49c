import type * as pg from 'libpg-query';
import type { Expression } from '../expressions/expression.js';
import type { Logical, Query } from '../plan/logical.js';
import { Aggregation } from './aggregates/aggregation.js';
import { Windowing } from './aggregates/windowing.js';
import { Binding } from './binding.js';
import { Scope } from './scope.js';
import { SetCalls } from './select/set-calls.js';
import { Subqueries } from './subqueries/subqueries.js';

/** Turns the value at a position of an INSERT's row into one of its column's type. Undefined is DEFAULT. */
export type Assignment = (expression: Expression | undefined, position: number) => Expression;

export interface BoundQuery extends Query {
  /** For each column: the literal that it is, if nothing has given that a type. The column itself is then text. */
  readonly untyped?: readonly (Expression | undefined)[];
}

/** Rows, and the names by which their columns are known. */
export interface Relation {
  readonly plan: Logical;
  readonly scope: Scope;
}

/** Hears of the two sides of a UNION that may be a recursion. */
export interface Recursion {
  start(first: BoundQuery): void;
  /** Undefined if the second side did not refer to the first. */
  finish(first: BoundQuery, second: BoundQuery, all: boolean): Query | undefined;
}

export interface SelectOptions {
  /** The query feeds an INSERT, whose columns give untyped literals their types. */
  readonly assign?: Assignment;
  readonly recursion?: Recursion;
}

/** What a SELECT sees from outside. */
export interface Surroundings {
  readonly binding: Binding;
  /** The clause that it is a subquery in, whose columns it may read. */
  readonly outer?: Clause;
  /** A new reference to the WITH query of this name, if there is one. */
  readonly namedQuery: (name: string) => Query | undefined;
  readonly bindSelect: (surroundings: Surroundings, statement: pg.SelectStmt, options?: SelectOptions) => BoundQuery;
}

/** Where an expression stands. Aggregates, windows and set functions are allowed only where there is a collector. */
export interface Clause {
  readonly name: string;
  readonly surroundings: Surroundings;
  readonly scope: Scope;
  readonly subqueries: Subqueries;
  readonly aggregation?: Aggregation;
  readonly windowing?: Windowing;
  readonly setCalls?: SetCalls;
  /** The conditions under which the expression is evaluated at all, as in a branch of a CASE. */
  readonly guards?: () => Expression[];
}

/** A clause that allows none of those. */
export function plainClause(
  name: string,
  surroundings: Surroundings,
  scope: Scope,
  subqueries = new Subqueries(),
): Clause {
  return { name, surroundings, scope, subqueries };
}

/** This clause, and those around it from the nearest on. */
export function enclosing(clause: Clause | undefined): Clause[] {
  return clause ? [clause, ...enclosing(clause.surroundings.outer)] : [];
}

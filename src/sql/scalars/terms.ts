import { type Expression, literal } from '../../expressions/expression.js';
import type { AccumulatorKind } from '../../functions/accumulators/accumulator.js';
import type { Terms } from '../../functions/aggregate-function.js';
import { aggregateOverloads } from '../../functions/registry.js';
import type { TypeName } from '../../types/sql-type.js';
import { coerce, fold, unify } from '../typing/coercion.js';
import { callFunction, resolveCall } from '../typing/overloads.js';
import { testNull } from './predicates.js';

/** Gives the expression that stands for one running value of an aggregate. */
export type PartCollector = (kind: AccumulatorKind, argument: Expression, type: TypeName) => Expression;

export function when(condition: Expression, value: Expression, otherwise?: Expression): Expression {
  const choices = unify([value, otherwise ?? literal(null, value.type)], 'CASE');
  return fold({ kind: 'case', type: choices[0].type, args: [condition, ...choices] });
}

export function coalesce(...choices: Expression[]): Expression {
  const args = unify(choices, 'COALESCE');
  return fold({ kind: 'coalesce', type: args[0].type, args });
}

/** An aggregate call, written in terms of its parts. */
export function expandAggregate(name: string, given: readonly Expression[], collect: PartCollector): Expression {
  const { overload, args } = resolveCall(aggregateOverloads(name), name, given);
  const terms: Terms = {
    part: (kind, argument: Expression, type = argument.type) => collect(kind, argument, type),
    call: (called, ...operands: Expression[]) => callFunction(called, operands),
    cast: (value: Expression, type) => coerce(value, type, 'explicit'),
    constant: (text, type) => coerce(literal(text, 'unknown'), type),
    isNull: testNull,
    when,
    coalesce,
  };
  return overload.define(terms, ...args) as Expression;
}

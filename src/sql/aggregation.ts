import { columnRef, type Expression, expressionKey, literal, rewrite } from '../expressions/expression.js';
import { mergeKind } from '../functions/accumulators/accumulator.js';
import { attributeOf, type Computed, newId } from '../plan/attribute.js';
import type { AggregateCall, Logical } from '../plan/logical.js';
import { ZERO } from '../types/decimal.js';
import { quoted, sqlError, unsupported } from '../types/errors.js';
import type { TypeName } from '../types/sql-type.js';
import type { Binding } from './binding.js';
import { coerce } from './coercion.js';
import type { Scope } from './scope.js';
import { expandAggregate, when } from './terms.js';

interface Collected extends AggregateCall {
  /** With DISTINCT: the type to which the argument is cast once its repeats are gone. */
  readonly distinct: TypeName | undefined;
}

export interface AggregateOptions {
  readonly distinct: boolean;
  readonly filter: Expression | undefined;
}

function reference({ id, type }: { id: number; type: Expression['type'] }): Expression {
  return columnRef(id, type);
}

/** Collects the aggregates of one SELECT while its expressions are bound, then builds the plan that computes them. */
export class Aggregation {
  private readonly calls = new Map<string, Collected>();

  constructor(private readonly binding: Binding) {}

  get isEmpty(): boolean {
    return this.calls.size === 0;
  }

  has(id: number): boolean {
    return [...this.calls.values()].some((call) => call.id === id);
  }

  /** An expression for the aggregate's value. `args` is null for `count(*)`. */
  add(name: string, args: readonly Expression[] | null, { distinct, filter }: AggregateOptions): Expression {
    if (name === 'count' && args?.length === 0) throw sqlError('wrong_object_type', 'count() must be written count(*)');
    const given = args ?? (name === 'count' ? [literal(1, 'boolean')] : []);
    return expandAggregate(name, given, (kind, value, type) => {
      const dropsRepeats = distinct && kind !== 'min' && kind !== 'max';
      let argument: Expression | null = args || filter ? value : null;
      if (argument && filter) argument = when(filter, argument);
      const call = { kind, type, argument, distinct: dropsRepeats ? value.type : undefined };
      const key = JSON.stringify(call);
      const collected = this.calls.get(key) ?? { ...call, id: newId() };
      this.calls.set(key, collected);
      return reference(collected);
    });
  }

  /** Rewrites an expression over the input rows into one over the groups. */
  overGroups(expression: Expression, keys: readonly Computed[], scope: Scope): Expression {
    const byKey = new Map(keys.map((key) => [expressionKey(key.expression), reference(attributeOf(key))]));
    return rewrite(expression, (node) => {
      if (node.kind === 'literal') return node;
      const key = byKey.get(expressionKey(node));
      if (key || node.kind !== 'column' || this.has(node.column)) return key;
      const column = quoted(scope.nameOf(node.column));
      throw sqlError(
        'grouping_error',
        `column ${column} must appear in the GROUP BY clause or be used in an aggregate function`,
      );
    });
  }

  plan(input: Logical, keys: readonly Computed[]): Logical {
    const calls = [...this.calls.values()];
    const distinctArguments = calls.flatMap(({ distinct, argument }) => (distinct && argument ? [argument] : []));
    if (distinctArguments.length === 0) return { kind: 'aggregate', input, keys, aggregates: calls };
    if (new Set(distinctArguments.map(expressionKey)).size > 1) {
      throw unsupported('DISTINCT on different arguments of the aggregates in one SELECT');
    }
    return this.planDistinct(input, keys, calls, distinctArguments[0]);
  }

  /** Groups by the keys and the DISTINCT argument, then by the keys alone. Other aggregates merge across the two. */
  private planDistinct(
    input: Logical,
    keys: readonly Computed[],
    calls: readonly Collected[],
    argument: Expression,
  ): Logical {
    const renumbered = <T extends { id: number }>(item: T): T => ({ ...item, id: newId() });
    const innerKeys = keys.map(renumbered);
    const value = renumbered({ id: 0, expression: argument });
    const innerCalls: AggregateCall[] = [];
    const outerCalls = calls.map((call): AggregateCall => {
      if (call.distinct) return renumbered({ ...call, argument: coerce(reference(attributeOf(value)), call.distinct) });
      const partial = renumbered(call);
      innerCalls.push(partial);
      return renumbered({ ...call, kind: mergeKind(call.kind), argument: reference(partial) });
    });
    const inner: Logical = { kind: 'aggregate', input, keys: [...innerKeys, value], aggregates: innerCalls };
    const outerKeys = innerKeys.map((key) => renumbered({ id: 0, expression: reference(attributeOf(key)) }));
    const results = calls.map(({ id, kind }, at): Computed => {
      const result = reference(outerCalls[at]);
      // A sum of no counts is NULL.
      return {
        id,
        expression:
          kind === 'count' ? { kind: 'coalesce', type: 'bigint', args: [result, literal(ZERO, 'bigint')] } : result,
      };
    });
    return {
      kind: 'project',
      input: { kind: 'aggregate', input: inner, keys: outerKeys, aggregates: outerCalls },
      columns: [...keys.map(({ id }, at) => ({ id, expression: reference(attributeOf(outerKeys[at])) })), ...results],
    };
  }
}

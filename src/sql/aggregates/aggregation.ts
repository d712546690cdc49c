import { columnRef, type Expression, expressionKey, literal, rewrite } from '../../expressions/expression.js';
import { type AccumulatorKind, ORDERLESS } from '../../functions/accumulators/accumulator.js';
import { type Attribute, attributeOf, type Computed, newId, reference, unchanged } from '../../plan/attribute.js';
import { type AggregateCall, extended, type Logical, share } from '../../plan/logical.js';
import type { WindowCall } from '../../plan/window.js';
import { quoted, sqlError } from '../../types/errors.js';
import type { TypeName } from '../../types/sql-type.js';
import { Scope } from '../scope.js';
import { sortedBy, type SortItem, windowOver } from '../select/ordering.js';
import { groupedBy, mergingPartials, stacked } from './grouping.js';

/** Columns that number the rows of each group by a value, with its NULLs last. */
export interface Ranking {
  readonly value: Computed;
  readonly descending: boolean;
  readonly position: WindowCall;
  /** How many rows of the group have a value, and how many have this row's. */
  readonly count: WindowCall;
  readonly frequency: WindowCall;
}

/** What is done to the rows before some aggregates see them. */
export interface Feed {
  /** Only one row is kept for each group and each combination of these. */
  readonly distinct?: readonly Computed[];
  readonly ranking?: Ranking;
  readonly order?: readonly SortItem[];
}

interface FeedCalls extends Feed {
  readonly calls: Map<string, AggregateCall>;
}

function withRanks(input: Logical, keys: readonly Expression[], ranking: Ranking): Logical {
  const { value, descending, position, count, frequency } = ranking;
  const order = [{ expression: reference(value), descending, nullsFirst: false }];
  const counted = windowOver(extended(input, [value]), [...keys, reference(value)], [], [frequency]);
  return windowOver(counted, keys, order, [position, count]);
}

function planFeed(
  input: Logical,
  keys: readonly Computed[],
  { distinct, ranking, order = [], calls }: FeedCalls,
): Logical {
  let plan = distinct ? groupedBy(input, [...keys, ...distinct]) : input;
  if (ranking) plan = withRanks(plan, keys.map(reference), ranking);
  if ([...calls.values()].some(({ kind }) => !ORDERLESS.includes(kind))) plan = sortedBy(plan, order);
  return groupedBy(plan, keys, [...calls.values()]);
}

/** Collects the aggregates of one SELECT while its expressions are bound, then builds the plan that computes them. */
export class Aggregation {
  /** Arguments that must be the same for all rows of a group. */
  readonly oncePerGroup: Expression[] = [];
  private readonly feeds = new Map<string, FeedCalls>();
  /** The calls of GROUPING(), by their ids. */
  private readonly groupings = new Map<number, readonly Expression[]>();

  get isEmpty(): boolean {
    return this.feeds.size === 0 && this.groupings.size === 0;
  }

  private get calls(): AggregateCall[] {
    return [...this.feeds.values()].flatMap(({ calls }) => [...calls.values()]);
  }

  has(id: number): boolean {
    return this.groupings.has(id) || this.calls.some((call) => call.id === id);
  }

  /** All that is evaluated for the input rows. */
  get reads(): Expression[] {
    return [...this.feeds.values()].flatMap(({ distinct = [], ranking, order = [], calls }) => [
      ...[...distinct, ...(ranking ? [ranking.value] : []), ...order].map(({ expression }) => expression),
      ...[...calls.values()].flatMap(({ argument }) => argument ?? []),
    ]);
  }

  /** The feed that `description` stands for, and a way to add running values to it. */
  feed<Made extends Feed>(description: unknown, create: () => Made) {
    const key = JSON.stringify(description);
    const feed = (this.feeds.get(key) ?? { ...create(), calls: new Map() }) as Made & FeedCalls;
    this.feeds.set(key, feed);
    const collect = (
      kind: AccumulatorKind,
      argument: Expression | null,
      type: TypeName,
      followsKeys?: true,
    ): Expression => {
      const written = JSON.stringify([kind, argument, type]);
      const call = feed.calls.get(written) ?? { id: newId(), kind, argument, type, followsKeys };
      feed.calls.set(written, call);
      return reference(call);
    };
    return { feed, collect };
  }

  grouping(args: readonly Expression[]): Expression {
    const written = JSON.stringify(args);
    const [id] = [...this.groupings].find(([, other]) => JSON.stringify(other) === written) ?? [newId()];
    this.groupings.set(id, args);
    return columnRef(id, 'integer');
  }

  /** Whether the aggregates of a group follow from those of its parts. */
  private get canMerge(): boolean {
    const feeds = [...this.feeds.values()];
    return (
      feeds.every(({ distinct, ranking }) => !distinct && !ranking) &&
      this.calls.every(({ kind }) => ORDERLESS.includes(kind))
    );
  }

  /** Each set is aggregated by itself, from one run of the input, or of its groups by all the keys. */
  plan(input: Logical, keys: readonly Computed[], sets: readonly (readonly Computed[])[]): Logical {
    const keyed = extended(input, keys);
    const merges = sets.length > 1 && keys.length > 0 && this.canMerge;
    const source = merges ? groupedBy(keyed, keys.map(unchanged), this.calls) : keyed;
    const rows = sets.length > 1 || this.feeds.size > 1 ? share(source) : source;
    const planSet = (set: readonly Computed[]) =>
      merges
        ? mergingPartials(this.calls, (totals) => groupedBy(rows, set.map(unchanged), totals))
        : this.planSet(rows, set.map(unchanged));
    const plans = sets.map((set) => extended(planSet(set), this.groupingValues(keys, set)));
    if (plans.length === 1) return plans[0];
    const groupings = [...this.groupings.keys()].map((id): Attribute => ({ id, type: 'integer' }));
    return stacked(plans, [...keys.map(attributeOf), ...this.calls, ...groupings]);
  }

  /** Each feed gives one row for each group, and those rows are then merged. */
  private planSet(rows: Logical, keys: readonly Computed[]): Logical {
    const plans = [...this.feeds.values()].map((feed) => planFeed(rows, keys, feed));
    if (plans.length <= 1) return plans.at(0) ?? groupedBy(rows, keys);
    const { calls } = this;
    const merged = calls.map((call): AggregateCall => ({
      id: call.id,
      type: call.type,
      kind: 'first',
      argument: reference(call),
    }));
    return groupedBy(stacked(plans, [...keys.map(attributeOf), ...calls]), keys, merged);
  }

  private groupingValues(keys: readonly Computed[], set: readonly Computed[]): Computed[] {
    const isLeftOut = (arg: Expression) => {
      const key = keys.find(({ expression }) => expressionKey(expression) === expressionKey(arg));
      if (key) return !set.includes(key);
      throw sqlError(
        'grouping_error',
        'arguments to GROUPING must be grouping expressions of the associated query level',
      );
    };
    return [...this.groupings].map(([id, args]) => ({
      id,
      expression: literal(
        args.reduce((bits, arg) => bits * 2 + Number(isLeftOut(arg)), 0),
        'integer',
      ),
    }));
  }
}

/** Rewrites an expression over the rows of `scope` into one over their groups. */
export function overGroups(expression: Expression, keys: readonly Computed[], scope: Scope): Expression {
  const byKey = new Map(keys.map((key) => [expressionKey(key.expression), reference(key)]));
  return rewrite(expression, (node) => {
    // A grouping set that lacks a constant key makes it NULL, but not each like constant inside an expression.
    if (node.kind === 'literal')
      return (keys.some((key) => key.expression === node) && byKey.get(expressionKey(node))) || node;
    const key = byKey.get(expressionKey(node));
    if (key || node.kind !== 'column' || !scope.ids.has(node.column)) return key;
    const column = quoted(scope.nameOf(node.column));
    throw sqlError(
      'grouping_error',
      `column ${column} must appear in the GROUP BY clause or be used in an aggregate function`,
    );
  });
}

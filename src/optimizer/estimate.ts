import { columnRef, columnsOf, conjuncts, type Expression, literalValue, logical } from '../expressions/expression.js';
import { castName } from '../functions/casts.js';
import { KEY } from '../functions/comparison.js';
import { STORED_TEXT } from '../functions/stored-text.js';
import { type Attribute, type Computed, idsOf } from '../plan/attribute.js';
import { type JoinType, type Logical, outputIds, outputOf, type SetCall } from '../plan/logical.js';
import { perNode } from '../plan/traverse.js';
import { rowCount } from '../storage/table.js';
import { asNumber, TYPES } from '../types/sql-type.js';
import { type JoinKey, splitCondition } from './join-keys.js';
import { comparedColumn } from './predicates.js';
import { selectivity } from './selectivity.js';
import { type ColumnFacts, columnFacts } from './statistics.js';

/** What a plan is likely to return. */
export interface Estimate {
  readonly rows: number;
  readonly factsOf: (id: number) => ColumnFacts | undefined;
}

/** Rows for what cannot be estimated: one call of a set function, a working table, a whole recursion. */
const GUESS = { set: 100, working: 1e9, recursion: 1000 };

/** A function of one column is taken to have about as many values. Only a cast between numbers keeps their range. */
function factsOfValue(value: Expression, { factsOf }: Pick<Estimate, 'factsOf'>): ColumnFacts | undefined {
  if (value.kind === 'column') return factsOf(value.column);
  const columns = [...columnsOf([value])];
  const facts = columns.length === 1 ? factsOf(columns[0]) : undefined;
  if (!facts || value.kind !== 'call') return undefined;
  const isCast = value.name === castName(value.type);
  if (isCast && TYPES[value.args[0].type].category === 'number') return factsOfValue(value.args[0], { factsOf });
  const shrinks = !isCast && !/^[-+*]$/.test(value.name) && value.name !== KEY && value.name !== STORED_TEXT;
  return { distinct: shrinks ? Math.sqrt(facts.distinct) : facts.distinct, nullShare: facts.nullShare };
}

/** How many values an expression could have, and how many it has in these rows. */
function countValues(value: Expression, input: Estimate): { possible: number; present: number } {
  const { distinct = input.rows, present = Infinity } =
    value.kind === 'literal' ? { distinct: 1 } : (factsOfValue(value, input) ?? {});
  return { possible: distinct, present: Math.min(distinct, present, input.rows) };
}

function combinations(values: readonly Expression[], input: Estimate): number {
  return values.reduce((product, value) => product * countValues(value, input).present, 1);
}

export function estimateFilter(input: Estimate, predicates: readonly Expression[]): Estimate {
  if (predicates.length === 0) return input;
  const shareOf = (parts: readonly Expression[]) =>
    selectivity(logical('and', parts), (value) => factsOfValue(value, input));
  return {
    rows: Math.max(1, input.rows * shareOf(predicates)),
    factsOf(id) {
      const facts = input.factsOf(id);
      const own = predicates.filter((predicate) => comparedColumn(predicate) === id);
      return facts && own.length > 0 ? { distinct: Math.max(1, facts.distinct * shareOf(own)), nullShare: 0 } : facts;
    },
  };
}

/**
 * The keys of both sides are taken to come from the smaller of their two sets of values, as when one refers to the other.
 * Several keys are rarely independent, so all but the most selective count less.
 */
export function estimateJoin(
  type: JoinType,
  left: Estimate,
  right: Estimate,
  keys: readonly JoinKey[],
  residual: readonly Expression[],
): Estimate {
  // A key keeps only the values that the other side has.
  const shared = new Map<number, number>();
  const sizes = keys.map(({ sides }) => {
    const [a, b] = [countValues(sides[0], left), countValues(sides[1], right)];
    for (const side of type === 'inner' || type === 'semi' ? sides : []) {
      if (side.kind === 'column') shared.set(side.column, Math.min(a.present, b.present));
    }
    return Math.max(Math.min(a.possible, b.possible), a.present, b.present);
  });
  const factsIn = ({ factsOf, rows }: Estimate, id: number) => {
    const facts = factsOf(id);
    return facts && { ...facts, present: Math.min(facts.present ?? Infinity, shared.get(id) ?? rows) };
  };
  const factsOf = (id: number) => factsIn(left, id) ?? factsIn(right, id);
  const [largest = 1, ...others] = sizes.sort((a, b) => b - a);
  const values = others.reduce(
    (product, size) => Math.min(product * Math.sqrt(size), Math.max(product, Math.min(left.rows, right.rows))),
    largest,
  );
  const pairs = estimateFilter({ rows: (left.rows * right.rows) / values, factsOf }, residual).rows;
  const matched = Math.min(
    pairs,
    left.rows *
      Math.min(
        1,
        combinations(
          keys.map(({ sides }) => sides[1]),
          right,
        ) / values,
      ),
  );
  const rows = {
    inner: pairs,
    left: Math.max(pairs, left.rows),
    full: Math.max(pairs, left.rows, right.rows),
    semi: matched,
    anti: Math.max(left.rows - matched, left.rows / 4),
    mark: left.rows,
  };
  return { rows: Math.max(1, rows[type]), factsOf };
}

function ofColumns(rows: number, columns: readonly Computed[], input: Estimate): Estimate {
  return {
    rows,
    factsOf(id) {
      const column = columns.find((each) => each.id === id);
      return column && factsOfValue(column.expression, input);
    },
  };
}

function renaming(columns: readonly Attribute[], ids: readonly number[]): Computed[] {
  return columns.map(({ id, type }, at) => ({ id, expression: columnRef(ids[at], type) }));
}

export const estimate: (node: Logical) => Estimate = perNode((node): Estimate => {
  const unknown = (rows: number) => ({ rows: Math.max(1, rows), factsOf: () => undefined });
  switch (node.kind) {
    case 'scan': {
      const positions = new Map(node.columns.map(({ id }, position) => [id, position]));
      const factsOf = (id: number, position = positions.get(id)) =>
        position === undefined ? undefined : columnFacts(node.table, position);
      return { rows: Math.max(1, rowCount(node.table)), factsOf };
    }
    case 'values':
      return unknown(node.rows.length);
    case 'working':
      // It streams past hash tables that are then built only once.
      return unknown(GUESS.working);
    case 'recursive':
      return unknown(GUESS.recursion);
    case 'shared': {
      const source = estimate(node.source.plan);
      return ofColumns(source.rows, renaming(node.columns, idsOf(outputOf(node.source.plan))), source);
    }
    case 'filter':
      return estimateFilter(estimate(node.input), conjuncts(node.predicate));
    case 'project':
      return ofColumns(estimate(node.input).rows, node.columns, estimate(node.input));
    case 'sort':
    case 'window':
      return estimate(node.input);
    case 'limit':
      return {
        ...estimate(node.input),
        rows: Math.max(1, Math.min(node.count ?? Infinity, estimate(node.input).rows)),
      };
    case 'expand':
      return { ...estimate(node.input), rows: estimate(node.input).rows * setRows(node.calls[0]) };
    case 'aggregate': {
      const input = estimate(node.input);
      const groups = combinations(
        node.keys.map(({ expression }) => expression),
        input,
      );
      return ofColumns(Math.min(input.rows, groups), node.keys, input);
    }
    case 'append': {
      const [first] = node.branches;
      const rows = node.branches.reduce((sum, { plan }) => sum + estimate(plan).rows, 0);
      return ofColumns(rows, renaming(node.columns, first.ids), estimate(first.plan));
    }
    case 'join':
    case 'apply': {
      const { keys, residual } = splitCondition(conjuncts(node.condition), outputIds(node.left), outputIds(node.right));
      return estimateJoin(node.type, estimate(node.left), estimate(node.right), keys, residual);
    }
  }
});

function setRows({ name, args }: SetCall): number {
  const [first, last, step = 1] = args.map((arg) => (arg.kind === 'literal' ? asNumber(literalValue(arg)) : NaN));
  const rows = name === 'generate_series' ? ((last ?? NaN) - (first ?? NaN)) / step : NaN;
  return Number.isFinite(rows) && TYPES[args[0].type].category === 'number' ? Math.max(1, rows) : GUESS.set;
}

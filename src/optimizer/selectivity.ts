import { conjuncts, type Expression, expressionKey, isTrue, literalValue } from '../expressions/expression.js';
import { asNumber } from '../types/sql-type.js';
import type { ColumnFacts } from './statistics.js';

export type FactFinder = (value: Expression) => ColumnFacts | undefined;

/** Shares of rows for what statistics cannot tell. */
const GUESS = { equal: 0.01, pattern: 0.1, other: 0.33 };

interface Limit {
  readonly value: Expression;
  /** The share of the value's range that lies below the constant. */
  readonly below: number;
  readonly isUpper: boolean;
}

function asLimit(predicate: Expression, factsOf: FactFinder): Limit | undefined {
  if (predicate.kind !== 'call' || !/^[<>]=?$/.test(predicate.name)) return undefined;
  const isMirrored = predicate.args[0].kind === 'literal';
  const [value, constant] = isMirrored ? predicate.args.toReversed() : predicate.args;
  const facts = factsOf(value);
  const at = constant.kind === 'literal' ? asNumber(literalValue(constant)) : undefined;
  if (!facts?.range || at === undefined) return undefined;
  const [least, greatest] = facts.range;
  const isUpper = predicate.name.startsWith('<') !== isMirrored;
  const step = (greatest - least) / Math.max(1, facts.distinct - 1) || 1;
  const below = (at - least + (predicate.name.endsWith('=') === isUpper ? step : 0)) / (greatest - least + step);
  return { value, below: Math.min(1, Math.max(0, below)), isUpper };
}

/** Limits on one value count together, and all else as independent. */
function ofAll(predicates: readonly Expression[], factsOf: FactFinder): number {
  const ranges = new Map<string, { low: number; high: number }>();
  let share = 1;
  for (const predicate of predicates) {
    const limit = asLimit(predicate, factsOf);
    if (!limit) {
      share *= ofOne(predicate, factsOf);
      continue;
    }
    const { low, high } = ranges.get(expressionKey(limit.value)) ?? { low: 0, high: 1 };
    const range = limit.isUpper
      ? { low, high: Math.min(high, limit.below) }
      : { low: Math.max(low, limit.below), high };
    ranges.set(expressionKey(limit.value), range);
  }
  return [...ranges.values()].reduce((product, { low, high }) => product * Math.max(0, high - low), share);
}

function ofEquality(sides: readonly Expression[], factsOf: FactFinder): number {
  const counts = sides.flatMap((side) => factsOf(side)?.distinct ?? []);
  return counts.length > 0 ? 1 / Math.max(...counts) : GUESS.equal;
}

function ofOne(predicate: Expression, factsOf: FactFinder): number {
  switch (predicate.kind) {
    case 'literal':
      return Number(isTrue(predicate));
    case 'or':
      return 1 - predicate.args.reduce((share, arg) => share * (1 - selectivity(arg, factsOf)), 1);
    case 'is null':
      return factsOf(predicate.args[0])?.nullShare ?? GUESS.pattern;
    case 'in':
      return Math.min(1, predicate.texts.length * ofEquality(predicate.args, factsOf));
    case 'call':
      if (predicate.name === 'NOT') return 1 - selectivity(predicate.args[0], factsOf);
      if (predicate.name === '=') return ofEquality(predicate.args, factsOf);
      if (predicate.name === '<>') return Math.max(GUESS.other, 1 - ofEquality(predicate.args, factsOf));
      if (predicate.name.includes('~')) return predicate.name.startsWith('!') ? 1 - GUESS.pattern : GUESS.pattern;
      return GUESS.other;
    default:
      return GUESS.other;
  }
}

/** The share of rows for which a predicate is likely true. */
export function selectivity(predicate: Expression, factsOf: FactFinder): number {
  return ofAll(conjuncts(predicate), factsOf);
}

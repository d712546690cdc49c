import { type Expression, FALSE, TRUE } from '../../expressions/expression.js';
import { castName } from '../../functions/casts.js';
import { type Comparison, isComparison, KEY } from '../../functions/comparison.js';
import { STORED_TEXT } from '../../functions/stored-text.js';
import type { Attribute } from '../../plan/attribute.js';
import type { Choices, KeyConditions, KeyLimit } from '../../storage/indexes/key-ranges.js';
import { comparedType } from '../../storage/indexes/keys.js';
import { compareValues, type TypeName, TYPES } from '../../types/sql-type.js';
import type { SortKey } from '../../vector/sort.js';
import { MIRRORED } from '../scan-bounds.js';
import { columnIn } from '../widening.js';

/** Casts that leave a value as it is held. */
const SAME_VALUE: Partial<Record<TypeName, TypeName>> = {
  real: 'double precision',
  timestamp: 'timestamptz',
  timestamptz: 'timestamp',
};

/** Whether an expression compares as the column's key in an index does. */
export function isKeyOf(value: Expression, { id, type }: Attribute): boolean {
  const isCalledOnIt = (name: string) =>
    value.kind === 'call' && value.name === name && value.args[0].kind === 'column' && value.args[0].column === id;
  if (TYPES[type].incomparable) return isCalledOnIt(STORED_TEXT);
  if (TYPES[type].key) return isCalledOnIt(type === 'bpchar' ? castName('text') : KEY);
  return columnIn(value) === id || (SAME_VALUE[type] === value.type && isCalledOnIt(castName(value.type)));
}

/** What a predicate says of a column. If it `isExact`, it says nothing else. */
type Implied<T> = T & { readonly isExact: boolean };

function comparisonOf(predicate: Expression, column: Attribute) {
  if (predicate.kind !== 'call' || !isComparison(predicate.name)) return undefined;
  const isMirrored = predicate.args[0].kind === 'literal';
  const [value, constant] = isMirrored ? predicate.args.toReversed() : predicate.args;
  if (constant.kind !== 'literal' || constant.text === null || !isKeyOf(value, column)) return undefined;
  const test: Comparison = isMirrored ? MIRRORED[predicate.name] : predicate.name;
  return { test, type: constant.type, text: constant.text };
}

function isColumn(value: Expression, { id }: Attribute): boolean {
  return value.kind === 'column' && value.column === id;
}

function testsForNull(predicate: Expression, column: Attribute): boolean {
  return predicate.kind === 'is null' && (isColumn(predicate.args[0], column) || isKeyOf(predicate.args[0], column));
}

function negated(predicate: Expression): Expression | undefined {
  return predicate.kind === 'call' && predicate.name === 'NOT' ? predicate.args[0] : undefined;
}

function choicesOfAny(branches: readonly Expression[], column: Attribute): Implied<Choices> | undefined {
  const all: Implied<Choices>[] = [];
  for (const branch of branches) {
    const choices = choicesOf(branch, column);
    if (!choices) return undefined;
    all.push(choices);
  }
  const typed = all.filter(({ texts }) => texts.some((text) => text !== null));
  const { type } = typed.at(0) ?? all[0];
  if (typed.some((choices) => choices.type !== type)) return undefined;
  return { type, texts: all.flatMap(({ texts }) => texts), isExact: all.every(({ isExact }) => isExact) };
}

/** The values to which a predicate confines a column. */
function choicesOf(predicate: Expression, column: Attribute): Implied<Choices> | undefined {
  const only = (type: TypeName, text: string | null) => ({ type, texts: [text], isExact: true });
  if (predicate.kind === 'or') return choicesOfAny(predicate.args, column);
  if (predicate.kind === 'and') {
    const choices = fewestChoices(predicate.args, column);
    return choices && { ...choices, isExact: false };
  }
  if (predicate.kind === 'in' && isKeyOf(predicate.args[0], column))
    return { type: predicate.args[0].type, texts: predicate.texts, isExact: true };
  if (testsForNull(predicate, column)) return only(comparedType(column.type), null);
  if (isColumn(negated(predicate) ?? predicate, column))
    return only('boolean', (negated(predicate) ? FALSE : TRUE).text);
  const comparison = comparisonOf(predicate, column);
  return comparison?.test === '=' ? only(comparison.type, comparison.text) : undefined;
}

export function fewestChoices(predicates: readonly Expression[], column: Attribute) {
  let best: Implied<Choices & { readonly predicate: Expression }> | undefined;
  for (const predicate of predicates) {
    const choices = choicesOf(predicate, column);
    if (choices && choices.texts.length < (best?.texts.length ?? Infinity)) best = { ...choices, predicate };
  }
  return best;
}

/** The least and the greatest value. With neither, the column is only not NULL. */
type Limits = Implied<{ readonly low?: KeyLimit; readonly high?: KeyLimit }>;

/** Up to its last character that has an immediate successor. */
const PATTERN_START = /^([^%_\\]*)([^%_\\\ud7ff-\uffff])/;

function limitsOfPattern(predicate: Expression, column: Attribute): Limits | undefined {
  if (predicate.kind !== 'call' || predicate.name !== '~~') return undefined;
  const [value, pattern] = predicate.args;
  const isText = value.type === 'text' && TYPES[column.type].category === 'string' && isKeyOf(value, column);
  const start = isText && pattern.kind === 'literal' ? PATTERN_START.exec(pattern.text ?? '') : null;
  if (!start) return undefined;
  const next = start[1] + String.fromCharCode(start[2].charCodeAt(0) + 1);
  return {
    low: { type: 'text', text: start[0], inclusive: true },
    high: { type: 'text', text: next, inclusive: false },
    isExact: false,
  };
}

function limitsOf(predicate: Expression, column: Attribute): Limits | undefined {
  const opposite = negated(predicate);
  if (opposite) return testsForNull(opposite, column) ? { isExact: true } : undefined;
  const comparison = comparisonOf(predicate, column);
  if (!comparison || !/^[<>]=?$/.test(comparison.test)) return limitsOfPattern(predicate, column);
  const { test, type, text } = comparison;
  return { [test.startsWith('>') ? 'low' : 'high']: { type, text, inclusive: test.endsWith('=') }, isExact: true };
}

/** The tighter of two limits, where `sign` is 1 for lower ones. Undefined if their types differ. */
function tighter(a: KeyLimit | undefined, b: KeyLimit, sign: number): KeyLimit | undefined {
  if (a?.type !== b.type) return a ? undefined : b;
  const [x, y] = [a, b].map(({ type, text }) => TYPES[type].parse(text as string));
  const order = compareValues(x, y) * sign;
  return order > 0 || (order === 0 && !a.inclusive) ? a : b;
}

function rangeOf(predicates: readonly Expression[], column: Attribute, key: SortKey, usage: Usage) {
  let low: KeyLimit | undefined;
  let high: KeyLimit | undefined;
  const before = usage.used.length;
  for (const predicate of predicates) {
    const limits = limitsOf(predicate, column);
    if (!limits) continue;
    const newLow: KeyLimit | undefined = limits.low ? tighter(low, limits.low, 1) : low;
    const newHigh: KeyLimit | undefined = limits.high ? tighter(high, limits.high, -1) : high;
    if ((limits.low && !newLow) || (limits.high && !newHigh)) continue;
    [low, high] = [newLow, newHigh];
    usage.note(predicate, limits);
  }
  if (usage.used.length === before) return {};
  const [from, to] = key.descending ? [high, low] : [low, high];
  const nulls: KeyLimit = { type: comparedType(column.type), text: null, inclusive: false };
  return key.nullsFirst ? { from: from ?? nulls, to } : { from, to: to ?? nulls };
}

class Usage {
  /** The predicates that narrow the keys, and those of them that every such key passes. */
  readonly used: Expression[] = [];
  readonly served: Expression[] = [];

  note(predicate: Expression, { isExact }: Implied<object>): void {
    if (!this.used.includes(predicate)) this.used.push(predicate);
    if (isExact) this.served.push(predicate);
  }
}

/** The choices for later columns multiply the ranges only up to this many. */
const MOST_RANGES = 10_000;

/** What the conjuncts of a filter say of an index's keys: choices for its first columns, and a range for the next. */
export function keyConditions(
  predicates: readonly Expression[],
  columns: readonly Attribute[],
  keys: readonly SortKey[],
): Pick<Usage, 'used' | 'served'> & { readonly conditions: KeyConditions } {
  const usage = new Usage();
  const { used, served } = usage;
  const choices: Choices[] = [];
  let ranges = 1;
  for (const key of keys) {
    const found = fewestChoices(predicates, columns[key.column]);
    ranges *= found?.texts.length ?? 1;
    if (!found || (choices.length > 0 && found.texts.length > 1 && ranges > MOST_RANGES))
      return { used, served, conditions: { choices, ...rangeOf(predicates, columns[key.column], key, usage) } };
    choices.push({ type: found.type, texts: found.texts });
    usage.note(found.predicate, found);
  }
  return { used, served, conditions: { choices } };
}

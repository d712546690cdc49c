import { type Code, helper, joinCode, js } from '../codegen/code.js';
import { byteRange, type Emitter, type Operand } from '../codegen/emitter.js';
import { compareDecimals } from '../types/decimal.js';
import { COLUMN_TYPES, type Storage, TYPES, type Value } from '../types/sql-type.js';
import { POWERS_OF_TEN } from '../vector/column.js';
import { compareBytes } from '../vector/text-entries.js';
import { FLOAT_PAIRS, type ScalarFunction } from './scalar-function.js';

export type Comparison = '=' | '<>' | '<' | '<=' | '>' | '>=';

/** Each comparison as one of two tests, with its arguments swapped and its answer negated or not. */
const COMPARISONS: Record<Comparison, { test: 'equal' | 'less'; swap?: true; negate?: true }> = {
  '=': { test: 'equal' },
  '<>': { test: 'equal', negate: true },
  '<': { test: 'less' },
  '>=': { test: 'less', negate: true },
  '>': { test: 'less', swap: true },
  '<=': { test: 'less', swap: true, negate: true },
};

const SUMMARIES: Readonly<Record<string, string>> = {
  '=': 'Equal.',
  '<>': 'Not equal; also written `!=`.',
  '<': 'Less.',
  '>=': 'Greater or equal.',
  '>': 'Greater.',
  '<=': 'Less or equal.',
};

export function isComparison(name: string): name is Comparison {
  return Object.hasOwn(COMPARISONS, name);
}

/** Whether a comparison holds for two values whose order is negative, zero or positive. */
export function holdsForOrder(name: Comparison, order: number): boolean {
  const { test, swap, negate = false } = COMPARISONS[name];
  return (test === 'equal' ? order === 0 : swap ? order > 0 : order < 0) !== negate;
}

/** Code for 1 or 0, without branches where the form allows. */
function compare(emit: Emitter, test: 'equal' | 'less', a: Operand, b: Operand, storage: Storage): Code {
  const holds = (x: Code, y: Code) => (test === 'equal' ? js`+(${x} === ${y})` : js`+(${x} < ${y})`);
  if (storage === 'int') return holds(a.value, b.value);
  if (storage === 'float') {
    // NaN equals itself and is greater than every other value.
    const first = test === 'equal' ? js`${a.value} !== ${a.value}` : js`${a.value} === ${a.value}`;
    return js`${holds(a.value, b.value)} | (+(${first}) & +(${b.value} !== ${b.value}))`;
  }
  if (storage === 'text') {
    const [x, y] = [emit.toBytes(a), emit.toBytes(b)];
    const order = js`${helper(compareBytes)}(${joinCode([...byteRange(x), ...byteRange(y)], js`, `)})`;
    if (test === 'less') return holds(order, js`0`);
    return js`+(${x.end} - ${x.start} === ${y.end} - ${y.start} && ${order} === 0)`;
  }
  if (a.form === 'narrow' && b.form === 'narrow') {
    // A product that is no longer exact is still beyond the other side, so it needs no check.
    const scale = Math.max(a.scale, b.scale);
    const [x, y] = [a, b].map((side) =>
      side.scale === scale ? side.value : js`${side.value} * ${POWERS_OF_TEN[scale - side.scale]}`,
    );
    return holds(x, y);
  }
  return holds(emit.call(compareDecimals, [emit.toValue(a), emit.toValue(b)]), js`0`);
}

/** varchar compares as text, and the floats in any pair. */
const SAME_TYPE = COLUMN_TYPES.filter(
  (type) => type !== 'varchar' && TYPES[type].storage !== 'float' && !TYPES[type].key && !TYPES[type].incomparable,
);

export const KEY = 'comparison key';

export const KEYS: readonly ScalarFunction[] = COLUMN_TYPES.flatMap((type) => {
  const { key } = TYPES[type];
  return key ? [{ name: KEY, args: [type], returns: key.type, body: (value: Value) => key.of(value) }] : [];
});

/** These never run: the binder compares the keys of their operands instead. */
export const KEYED_COMPARISON: readonly ScalarFunction[] = Object.keys(COMPARISONS).flatMap((name) =>
  KEYS.map(({ args: [type] }): ScalarFunction => {
    const { element } = TYPES[type];
    const generic = element && ({ args: ['anyarray', 'anyarray'], element } as const);
    return { name, args: [type, type], returns: 'boolean', generic };
  }),
);

export const COMPARISON: readonly ScalarFunction[] = Object.entries(COMPARISONS).flatMap(([name, rule]) =>
  [...SAME_TYPE.map((type) => [type, type]), ...FLOAT_PAIRS].map((args): ScalarFunction => ({
    name,
    args,
    returns: 'boolean',
    summary: SUMMARIES[name],
    inline(emit, operands) {
      const [a, b] = rule.swap ? operands.toReversed() : operands;
      const answer = compare(emit, rule.test, a, b, TYPES[args[0]].storage);
      return emit.number(rule.negate ? js`(${answer}) ^ 1` : answer);
    },
  })),
);

export const NOT: ScalarFunction = {
  name: 'NOT',
  args: ['boolean'],
  returns: 'boolean',
  inline: (emit, [a]) => emit.number(js`${a.value} ^ 1`),
};

import { type Code, js } from '../codegen/code.js';
import { type Emitter, type NarrowOperand, type Operand, shownScale } from '../codegen/emitter.js';
import { absolute, add, type Decimal, divide, multiply, negate, remainder, subtract } from '../types/decimal.js';
import { divisionByZero, outOfRange } from '../types/errors.js';
import { floatOverflow, floatUnderflow } from '../types/float.js';
import { checkedBigint } from '../types/integer.js';
import type { TypeName } from '../types/sql-type.js';
import { MAX_NARROW_SCALE } from '../vector/column.js';
import { alias, FLOAT_PAIRS, type ScalarFunction, whenNarrow } from './scalar-function.js';

interface BinaryOperator {
  readonly name: '+' | '-' | '*' | '/' | '%';
  readonly summary: string;
  /** On doubles. */
  readonly template: (a: Code, b: Code) => Code;
  /** On wide numerics. */
  readonly decimal: (a: Decimal, b: Decimal) => Decimal;
}

const BINARY: readonly BinaryOperator[] = [
  { name: '+', template: (a, b) => js`${a} + ${b}`, decimal: add, summary: 'Adds, or alone leaves a number as it is.' },
  { name: '-', template: (a, b) => js`${a} - ${b}`, decimal: subtract, summary: 'Subtracts, or alone negates.' },
  { name: '*', template: (a, b) => js`${a} * ${b}`, decimal: multiply, summary: 'Multiplies.' },
  {
    name: '/',
    template: (a, b) => js`${a} / ${b}`,
    decimal: divide,
    summary: 'Divides. Integers give an integer, rounded toward zero.',
  },
  {
    name: '%',
    template: (a, b) => js`${a} % ${b}`,
    decimal: remainder,
    summary: 'The remainder, which has the sign of the dividend.',
  },
];

const OUT_OF_RANGE = { smallint: () => outOfRange('smallint'), integer: () => outOfRange('integer') };

/** A smallint or integer result, from an expression whose value is whole. */
export function checkedInteger(emit: Emitter, expression: Code, type: 'smallint' | 'integer'): Operand {
  const value = emit.compute(expression);
  const wrapped = type === 'integer' ? js`${value} | 0` : js`(${value} << 16) >> 16`;
  emit.failIf(js`(${wrapped}) !== ${value}`, OUT_OF_RANGE[type]);
  return emit.number(js`${value} | 0`);
}

/** The operator on whole numbers held in doubles. Taking off the remainder first keeps a quotient exact. */
function wholeResult(emit: Emitter, { name, template }: BinaryOperator, a: Code, b: Code): Code {
  if (name === '/' || name === '%') emit.failIf(js`${b} === 0`, divisionByZero);
  return template(name === '/' ? js`(${a} - ${a} % ${b})` : a, b);
}

function narrowResult(
  emit: Emitter,
  operator: BinaryOperator,
  a: NarrowOperand,
  b: NarrowOperand,
): Operand | undefined {
  const mixed = a.shown ?? b.shown;
  if (operator.name === '*') {
    if (a.scale + b.scale > MAX_NARROW_SCALE) return undefined;
    const shown = mixed && emit.compute(js`${shownScale(a)} + ${shownScale(b)}`);
    return emit.narrow(operator.template(a.value, b.value), a.scale + b.scale, shown);
  }
  const scale = Math.max(a.scale, b.scale);
  const shown = mixed && emit.compute(js`Math.max(${shownScale(a)}, ${shownScale(b)})`);
  const result = wholeResult(emit, operator, emit.rescale(a, scale).value, emit.rescale(b, scale).value);
  return emit.narrow(result, scale, shown);
}

function floatResult(emit: Emitter, { name, template }: BinaryOperator, a: Code, b: Code, type: TypeName): Operand {
  if (name === '/') emit.failIf(js`${b} === 0 && ${a} === ${a}`, divisionByZero);
  const result = emit.number(type === 'real' ? js`Math.fround(${template(a, b)})` : template(a, b));
  const finite = js`Number.isFinite(${a}) && Number.isFinite(${b})`;
  emit.failIf(js`Math.abs(${result.value}) === Infinity && ${finite}`, floatOverflow);
  if (name === '*' || name === '/') {
    emit.failIf(js`${result.value} === 0 && ${a} !== 0 && ${b} !== 0 && ${finite}`, floatUnderflow);
  }
  return result;
}

function bigintQuotient(a: Decimal, b: Decimal): Decimal {
  if (b.units === 0n) throw divisionByZero();
  return checkedBigint(a.units / b.units);
}

function binaryOverloads(operator: BinaryOperator): ScalarFunction[] {
  const { name, decimal, summary } = operator;
  const narrow = whenNarrow((emit, [a, b]) => narrowResult(emit, operator, a, b));
  const floats = FLOAT_PAIRS.map((args): ScalarFunction => {
    const returns = args[0] === 'real' ? args[1] : args[0];
    return { name, args, returns, inline: (emit, [a, b]) => floatResult(emit, operator, a.value, b.value, returns) };
  });
  return [
    ...(['smallint', 'integer'] as const).map((type): ScalarFunction => ({
      name,
      args: [type, type],
      returns: type,
      inline: (emit, [a, b]) => checkedInteger(emit, wholeResult(emit, operator, a.value, b.value), type),
    })),
    {
      name,
      args: ['bigint', 'bigint'],
      returns: 'bigint',
      inline: narrow,
      body: name === '/' ? bigintQuotient : (a: Decimal, b: Decimal) => checkedBigint(decimal(a, b).units),
    },
    {
      name,
      args: ['numeric', 'numeric'],
      returns: 'numeric',
      inline: name === '/' ? undefined : narrow,
      body: decimal,
      summary,
    },
    ...(name === '%' ? [] : floats),
  ];
}

function unaryOverloads(name: string, template: (a: Code) => Code, decimal: (a: Decimal) => Decimal): ScalarFunction[] {
  const on = (type: TypeName) => ({ name, args: [type], returns: type });
  const narrow = whenNarrow((emit, [a]) => ({ ...a, value: emit.compute(template(a.value)) }));
  return [
    ...(['smallint', 'integer'] as const).map((type): ScalarFunction => ({
      ...on(type),
      inline: (emit, [a]) => checkedInteger(emit, template(a.value), type),
    })),
    { ...on('bigint'), inline: narrow, body: (a: Decimal) => checkedBigint(decimal(a).units) },
    { ...on('numeric'), inline: narrow, body: decimal },
    ...(['real', 'double precision'] as const).map((type): ScalarFunction => ({
      ...on(type),
      inline: (emit, [a]) => emit.number(template(a.value)),
    })),
  ];
}

const binary = BINARY.flatMap(binaryOverloads);
const abs = unaryOverloads('abs', (a) => js`Math.abs(${a})`, absolute).map((overload) => ({
  ...overload,
  summary: 'The absolute value.',
}));

export const ARITHMETIC: readonly ScalarFunction[] = [
  ...binary,
  ...alias(
    'mod',
    binary.filter(({ name }) => name === '%'),
  ),
  ...unaryOverloads('-', (a) => js`-${a}`, negate),
  ...abs,
  ...alias('@', abs),
  ...unaryOverloads(
    '+',
    (a) => a,
    (a) => a,
  ),
];

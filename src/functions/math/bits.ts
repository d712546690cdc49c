import { type Code, js } from '../../codegen/code.js';
import { type Decimal, whole } from '../../types/decimal.js';
import type { ScalarFunction } from '../scalar-function.js';

interface BitOperator {
  readonly name: string;
  readonly summary: string;
  /** What follows the first operand: another of its type, a count of places, or nothing. */
  readonly second?: 'same' | 'count';
  readonly template: (a: Code, b: Code) => Code;
  readonly wide: (a: bigint, b: bigint) => bigint;
}

const OPERATORS: readonly BitOperator[] = [
  { name: '&', summary: 'Bitwise AND.', second: 'same', template: (a, b) => js`${a} & ${b}`, wide: (a, b) => a & b },
  { name: '|', summary: 'Bitwise OR.', second: 'same', template: (a, b) => js`${a} | ${b}`, wide: (a, b) => a | b },
  {
    name: '#',
    summary: 'Bitwise exclusive OR.',
    second: 'same',
    template: (a, b) => js`${a} ^ ${b}`,
    wide: (a, b) => a ^ b,
  },
  { name: '~', summary: 'Bitwise NOT.', template: (a) => js`~${a}`, wide: (a) => ~a },
  {
    name: '<<',
    summary: 'Shifts the bits left.',
    second: 'count',
    template: (a, b) => js`${a} << ${b}`,
    wide: (a, b) => a << (b & 63n),
  },
  {
    name: '>>',
    summary: 'Shifts the bits right, keeping the sign.',
    second: 'count',
    template: (a, b) => js`${a} >> ${b}`,
    wide: (a, b) => a >> (b & 63n),
  },
];

/** As in C, results wrap around and a count of places is taken modulo the width. */
export const BIT_OPERATORS = OPERATORS.flatMap(({ name, summary, second, template, wide }) =>
  (['smallint', 'integer', 'bigint'] as const).map((type): ScalarFunction => {
    const signature = {
      name,
      summary,
      args: second ? ([type, second === 'same' ? type : 'integer'] as const) : [type],
      returns: type,
    };
    if (type === 'bigint') {
      const body = (a: Decimal, b: Decimal | number = 0) =>
        whole(BigInt.asIntN(64, wide(a.units, typeof b === 'number' ? BigInt(b) : b.units)));
      return { ...signature, body };
    }
    return {
      ...signature,
      inline(emit, [a, b = a]) {
        const result = template(a.value, b.value);
        return emit.number(type === 'smallint' ? js`((${result}) << 16) >> 16` : result);
      },
    };
  }),
);

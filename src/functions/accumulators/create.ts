import { type TypeName, TYPES } from '../../types/sql-type.js';
import type { Accumulator, AccumulatorKind } from './accumulator.js';
import { Bitwise } from './bitwise.js';
import { Concatenation } from './concatenation.js';
import { Extreme } from './extreme.js';
import { First } from './first.js';
import { Moments } from './moments.js';
import { NumberExtreme } from './number-extreme.js';
import { Count, ExactSum, FloatSum, SquareSum } from './sums.js';

export function createAccumulator(kind: AccumulatorKind, output: TypeName): Accumulator {
  switch (kind) {
    case 'count':
      return new Count();
    case 'exact sum':
      return new ExactSum();
    case 'square sum':
      return new SquareSum();
    case 'moments':
      return new Moments();
    case 'bit and':
    case 'bit or':
    case 'bit xor':
      return new Bitwise(kind, output);
    case 'real sum':
    case 'double sum':
      return new FloatSum(kind === 'real sum');
    case 'min':
    case 'max':
      return new (['int', 'exact'].includes(TYPES[output].storage) ? NumberExtreme : Extreme)(
        output,
        kind === 'max' ? 1 : -1,
      );
    case 'first':
      return new First(output);
    case 'concatenation':
      return new Concatenation();
  }
}

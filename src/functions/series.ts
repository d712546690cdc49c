import { add, type Decimal, isSpecial, multiply, powerOfTen, subtract, whole } from '../types/decimal.js';
import { limitError, sqlError } from '../types/errors.js';
import { LIMITS } from '../types/limits.js';
import { type Column, exactColumn, intColumn, narrowColumn } from '../vector/column.js';
import type { FunctionGroup } from './function-group.js';
import type { RowSet, SetFunction } from './set-function.js';

const ONE = whole(1);

function seriesLength(first: Decimal, last: Decimal, step: Decimal): number {
  if ([first, last, step].some(isSpecial)) {
    throw sqlError('invalid_parameter_value', 'the bounds and step of a series must be finite');
  }
  if (step.units === 0n) throw sqlError('invalid_parameter_value', 'step size cannot equal zero');
  const span = subtract(last, first);
  if (span.units * step.units < 0n) return 0;
  const length = Number((span.units * powerOfTen(step.scale)) / (step.units * powerOfTen(span.scale))) + 1;
  if (length <= LIMITS.rowPosition) return length;
  throw limitError('program_limit_exceeded', `a series may have at most ${LIMITS.rowPosition} rows`);
}

function filled<T extends Int32Array | Float64Array>(values: T, first: number, step: number): T {
  for (let at = 0; at < values.length; at++) values[at] = first + at * step;
  return values;
}

function integerSeries(first: number, last: number, step = 1): RowSet {
  if (step === 0) throw sqlError('invalid_parameter_value', 'step size cannot equal zero');
  return {
    length: Math.max(0, Math.floor((last - first) / step) + 1),
    slice: (_, start, end) => intColumn(filled(new Int32Array(end - start), first + start * step, step)),
  };
}

/** Also for timestamps, whose steps are whole microseconds. */
export function exactSeries(first: Decimal, last: Decimal, step = ONE): RowSet {
  const valueAt = (row: number) => (row === 0 ? first : add(first, multiply(step, whole(row))));
  const isSmall = ({ units, scale }: Decimal) => scale === 0 && BigInt.asIntN(52, units) === units;
  const slice = (_: number, start: number, end: number): Column =>
    [first, last, step].every(isSmall)
      ? narrowColumn(filled(new Float64Array(end - start), Number(valueAt(start).units), Number(step.units)))
      : exactColumn(
          Array.from({ length: end - start }, (_, at) => valueAt(start + at)),
          null,
        );
  return { length: seriesLength(first, last, step), slice };
}

export const SERIES: FunctionGroup = {
  title: 'Series',
  sets: (['integer', 'bigint', 'numeric'] as const).flatMap((type) =>
    [2, 3].map((count): SetFunction => ({
      name: 'generate_series',
      args: Array.from({ length: count }, () => type),
      columns: [{ type }],
      summary: 'The values from the first argument to the second, in steps of the third or of 1.',
      body: type === 'integer' ? integerSeries : exactSeries,
    })),
  ),
};

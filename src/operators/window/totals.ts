import type { Expression } from '../../expressions/expression.js';
import { evaluate, untilError } from '../../expressions/kernel.js';
import type { Accumulator, AccumulatorKind } from '../../functions/accumulators/accumulator.js';
import { createAccumulator } from '../../functions/accumulators/create.js';
import type { KeyedCall } from '../../plan/physical.js';
import { limitError } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import type { TypeName } from '../../types/sql-type.js';
import { type Batch, gatherColumn, sliceBatch } from '../../vector/batch.js';
import { type Column, columnBytes } from '../../vector/column.js';

export type AggregateCall = Extract<KeyedCall, { name: 'aggregate' }>;

/** An expression's value in every row, or the first SQL error. */
export function computeColumn(expression: Expression, rows: Batch): Column {
  const { result, length } = untilError(rows, (some) => evaluate(expression, some));
  return length < rows.length ? computeColumn(expression, sliceBatch(rows, length)) : result;
}

export function argumentOf(call: KeyedCall, rows: Batch): Column {
  return computeColumn(call.args[0], rows);
}

/** A long value that many rows repeat, or that grows with their frames, can far exceed the input. */
export function checkWindowBytes(bytes: number): void {
  if (bytes <= LIMITS.windowTextBytes) return;
  throw limitError('program_limit_exceeded', 'the values of a window function are too long for so many rows', {
    hint: 'Use smaller frames, or GROUP BY and a join.',
  });
}

const QUEUE_LENGTH = 4096;

/** A fixed number of running values, which take in single values in any order and hand them on a batch at a time. */
export class Totals {
  private readonly accumulator: Accumulator;
  private readonly rows = new Int32Array(QUEUE_LENGTH);
  private readonly targets = new Int32Array(QUEUE_LENGTH);
  private queued = 0;
  private source: Column | undefined;

  constructor(
    private readonly kind: AccumulatorKind,
    type: TypeName,
    private readonly count: number,
  ) {
    this.accumulator = createAccumulator(kind, type);
  }

  /** Adds the values from `start` up to `end`, but for NULLs, to one total. */
  addRange(source: Column, start: number, end: number, target: number): void {
    if (source !== this.source) {
      this.flush();
      this.source = source;
    }
    const { nulls } = source;
    for (let row = start; row < end; row++) {
      if (nulls !== null && nulls[row] === 1) continue;
      this.rows[this.queued] = row;
      this.targets[this.queued] = target;
      if (++this.queued === QUEUE_LENGTH) this.flush();
    }
  }

  private flush(): void {
    if (!this.source || this.queued === 0) return;
    const values = gatherColumn({ ...this.source, nulls: null }, this.rows.subarray(0, this.queued));
    checkWindowBytes(this.accumulator.bytes + (this.kind === 'concatenation' ? columnBytes(values) : 0));
    this.accumulator.add(values, this.targets.subarray(0, this.queued), this.count);
    this.queued = 0;
  }

  finish(): Column {
    this.flush();
    return this.accumulator.finish(this.count);
  }
}

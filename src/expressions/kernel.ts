import { type Code, compile, helper, js } from '../codegen/code.js';
import { columnShape } from '../codegen/column-access.js';
import { rowLoop } from '../codegen/row-loop.js';
import { DogearError } from '../types/errors.js';
import { TYPES, type Value } from '../types/sql-type.js';
import { type Batch, batchOf, gatherColumn, sliceBatch } from '../vector/batch.js';
import {
  type Column,
  exactColumn,
  floatColumn,
  intColumn,
  narrowColumn,
  textColumn,
  valueAt,
} from '../vector/column.js';
import { TextBuilder } from '../vector/text-entries.js';
import { byEntry } from './by-entry.js';
import { columnsOf, type Expression, sizeOf } from './expression.js';
import { Generator, holds, type Result } from './generator.js';
import { RowError } from './row-error.js';

function atRow(error: unknown, row: number): unknown {
  return error instanceof DogearError ? new RowError(row, error) : error;
}

/**
 * Undefined means that a narrow value overflowed. `ordinal` counts the rows that came before this batch. A selection may
 * be given the `rows` to test, and writes those that pass to `selected`.
 */
type Kernel<T> = (
  columns: readonly Column[],
  length: number,
  ordinal: number,
  bindings: unknown[],
  rows: Int32Array | null,
  selected: Int32Array | null,
) => T | undefined;

/** The nodes of an expression whose loop is worth unrolling. */
const SHORT_KERNEL = 12;

/** What a kernel does before its loop, with each row's result, and after. */
interface Output {
  readonly before: Code;
  readonly each: Code;
  readonly after: Code;
}

function selectionOutput(result: Result): Output {
  return {
    before: js`let count = 0;`,
    each: js`selected[count] = row; count = (count + ${holds(result)}) | 0;`,
    after: js`selected.subarray(0, count)`,
  };
}

function valuesOutput({ operand }: Result, expression: Expression, nulls: Code): Output {
  const each = js`values[row] = ${operand.value};`;
  switch (operand.form) {
    case 'number':
      return TYPES[expression.type].storage === 'int'
        ? {
            before: js`const values = new Int32Array(length);`,
            each,
            after: js`${helper(intColumn)}(values, ${nulls})`,
          }
        : {
            before: js`const values = new Float64Array(length);`,
            each,
            after: js`${helper(floatColumn)}(values, ${nulls})`,
          };
    case 'narrow':
      return {
        before: js`const values = new Float64Array(length), shown = ${operand.shown ? js`new Uint8Array(length)` : js`null`};`,
        each: operand.shown ? js`${each} shown[row] = ${operand.shown};` : each,
        after: js`${helper(narrowColumn)}(values, ${nulls}, ${operand.scale}, shown)`,
      };
    case 'wide':
      return {
        before: js`const values = new Array(length);`,
        each,
        after: js`${helper(exactColumn)}(values, ${nulls})`,
      };
    case 'bytes':
    case 'string':
      return {
        before: js`const text = new ${helper(TextBuilder)}(length);`,
        each:
          operand.form === 'bytes'
            ? js`text.pushBytes(${operand.value}, ${operand.start}, ${operand.end});`
            : js`text.pushString(${operand.value});`,
        after: js`${helper(textColumn)}(text.entries(), ${nulls})`,
      };
  }
}

function columnOutput(result: Result, expression: Expression): Output {
  if (!result.isNull) return valuesOutput(result, expression, js`null`);
  const { before, each, after } = valuesOutput(result, expression, js`nulls`);
  return {
    before: js`${before} const nulls = new Uint8Array(length);`,
    each: js`${each} nulls[row] = ${result.isNull};`,
    after,
  };
}

/** Runs expressions through kernels that are generated for the forms of each batch's columns. */
function kernelRunner<T>(output: (result: Result, expression: Expression) => Output) {
  interface Variant {
    readonly kernel: Kernel<T>;
    readonly bindings: unknown[];
  }
  const known = new WeakMap<Expression, { positions: number[]; variants: Map<string, Variant> }>();

  function generate(expression: Expression, batch: Batch, wide: boolean, isPartial: boolean): Variant {
    const generator = new Generator(batch.columns, wide);
    const { before, each, after } = output(generator.evaluate(expression), expression);
    const kernel = compile(js`function (columns, length, ordinal, bindings, rows, selected) {
      ${generator.setup}
      ${before}
      let row = 0;
      try {
        ${rowLoop(js`${generator.emit.body}\n${each}`, isPartial, sizeOf(expression) <= SHORT_KERNEL)}
      } catch (error) {
        throw ${helper(atRow)}(error, row);
      }
      return ${after};
    }`) as Kernel<T>;
    return { kernel, bindings: generator.bindings };
  }

  function run(
    expression: Expression,
    batch: Batch,
    ordinal = 0,
    rows: Int32Array | null = null,
    selected: Int32Array | null = null,
    wide = false,
  ): T {
    let entry = known.get(expression);
    if (!entry) known.set(expression, (entry = { positions: [...columnsOf([expression])], variants: new Map() }));
    let shape = wide ? (rows ? 'wide rows ' : 'wide ') : rows ? 'rows ' : '';
    for (const position of entry.positions) shape += columnShape(batch.columns[position]);
    let variant = entry.variants.get(shape);
    if (!variant) entry.variants.set(shape, (variant = generate(expression, batch, wide, rows !== null)));
    const result = variant.kernel(batch.columns, batch.length, ordinal, variant.bindings, rows, selected);
    if (result === undefined && wide) throw new Error('a wide kernel overflowed');
    return result ?? run(expression, batch, ordinal, rows, selected, true);
  }
  return run;
}

/** The rows for which a predicate is true, by one kernel however large. Throws a `RowError`. */
export const selectByKernel = kernelRunner<Int32Array>(selectionOutput);

const computeColumn = kernelRunner<Column>(columnOutput);
const entryValues = byEntry((expression, entries) => computeColumn(expression, entries));

/** An expression's value for each row. Throws a `RowError`. */
export function evaluate(expression: Expression, batch: Batch, ordinal?: number): Column {
  if (expression.kind === 'column') return batch.columns[expression.column];
  const known = entryValues(expression, batch, batch.length);
  if (!known) return computeColumn(expression, batch, ordinal);
  return gatherColumn(known.results, known.places);
}

/**
 * Applies `work` to the batch, or to as many of its leading rows as raise no error. Only an error in the first row is
 * thrown. So a query fails when it reaches a bad row and not before, wherever the batches happen to end.
 */
export function untilError<T>(batch: Batch, work: (rows: Batch) => T): { result: T; length: number } {
  for (let rows = batch; ;) {
    try {
      return { result: work(rows), length: rows.length };
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      if (error.row === 0) throw error.cause;
      rows = sliceBatch(rows, 0, error.row);
    }
  }
}

/** The value of an expression that reads no column. */
export function evaluateConstant(expression: Expression): Value | null {
  return valueAt(untilError(batchOf([], 1), (row) => evaluate(expression, row)).result, 0);
}

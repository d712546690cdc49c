import { type Batch, batchOf, gatherColumn, gatherInts } from '../vector/batch.js';
import { type Column, rowNumbers } from '../vector/column.js';
import { columnsOf, type Expression, isVolatile, logical, sizeOf } from './expression.js';
import { RowError, selectByKernel } from './kernel.js';

/** V8 does not optimize a function much larger than the kernel for this many nodes. */
const LARGEST_KERNEL = 200;

interface Halves {
  readonly first: Expression;
  readonly second: Expression;
  readonly secondReads: readonly number[];
}

const halvesByPredicate = new WeakMap<Expression, Halves | null>();

/** A long AND or OR, cut in two. */
function halvesOf(predicate: Expression): Halves | null {
  if (predicate.kind !== 'and' && predicate.kind !== 'or') return null;
  let halves = halvesByPredicate.get(predicate);
  if (halves !== undefined) return halves;
  halves = null;
  if (sizeOf(predicate) > LARGEST_KERNEL && !isVolatile(predicate)) {
    const { kind, args } = predicate;
    const second = logical(kind, args.slice(args.length >> 1));
    halves = { first: logical(kind, args.slice(0, args.length >> 1)), second, secondReads: [...columnsOf([second])] };
  }
  halvesByPredicate.set(predicate, halves);
  return halves;
}

/** Which of some rows pass the second half. */
function selectAmong({ second, secondReads }: Halves, batch: Batch, rows: Int32Array): Int32Array {
  if (rows.length === batch.length) return selectRows(second, batch);
  const columns: Column[] = [];
  for (const position of secondReads) columns[position] = gatherColumn(batch.columns[position], rows);
  try {
    return gatherInts(rows, selectRows(second, batchOf(columns, rows.length)));
  } catch (error) {
    throw error instanceof RowError ? new RowError(rows[error.row], error.cause) : error;
  }
}

/** The rows for which a predicate is true. Throws a `RowError`. */
export function selectRows(predicate: Expression, batch: Batch, ordinal?: number): Int32Array {
  const halves = halvesOf(predicate);
  if (!halves) return selectByKernel(predicate, batch, ordinal);
  const passed = selectRows(halves.first, batch);
  if (predicate.kind === 'and') return selectAmong(halves, batch, passed);
  if (passed.length === 0) return selectAmong(halves, batch, rowNumbers(batch.length));
  const isTrue = new Uint8Array(batch.length);
  for (const row of passed) isTrue[row] = 1;
  const others = rowNumbers(batch.length).filter((row) => isTrue[row] === 0);
  for (const row of selectAmong(halves, batch, others)) isTrue[row] = 1;
  return rowNumbers(batch.length).filter((row) => isTrue[row] === 1);
}

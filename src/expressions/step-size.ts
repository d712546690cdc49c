import { type Batch, batchOf, leadingRows } from '../vector/batch.js';
import { columnsOf, type Expression } from './expression.js';

/** A join can repeat one long value in every row of a batch, so rows alone do not bound a step's time or memory. */
const TEXT_BYTES = 2 ** 20;

const readsByExpressions = new WeakMap<object, readonly number[]>();

/** How many leading rows of the batch one step should run the expressions on. */
export function rowsForStep(expressions: Expression | readonly Expression[], batch: Batch): number {
  let reads = readsByExpressions.get(expressions);
  if (!reads) {
    const computed = [expressions].flat().filter((expression) => expression.kind !== 'column');
    readsByExpressions.set(expressions, (reads = [...columnsOf(computed)]));
  }
  const texts = reads.map((position) => batch.columns[position]).filter((column) => column.form === 'text');
  return texts.length === 0 ? batch.length : leadingRows(batchOf(texts, batch.length), TEXT_BYTES).rows.length;
}

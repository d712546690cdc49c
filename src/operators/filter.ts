import { isVolatile } from '../expressions/expression.js';
import { untilError } from '../expressions/kernel.js';
import { selectRows } from '../expressions/select.js';
import { rowsForStep } from '../expressions/step-size.js';
import type { FilterNode, SieveTarget } from '../plan/physical.js';
import { type Batch, gatherBatch, pickColumns, sliceBatch } from '../vector/batch.js';
import { rowNumbers } from '../vector/column.js';
import { Operator } from './operator.js';
import { Scan } from './scan.js';
import { Sieve } from './sieve.js';
import { type Step, WORKING } from './step.js';

export class Filter extends Operator<FilterNode> {
  state = {};
  /** From the joins above, by the join and the column. They hand them over again before they ask for any rows. */
  private readonly sieves = new Map<SieveTarget, Sieve>();

  addSieve(target: SieveTarget, sieve: Sieve): void {
    this.sieves.set(target, sieve);
    const { operator } = this.inputs[0];
    if (operator instanceof Scan) operator.keepWithin(target.column, sieve);
  }

  private select(batch: Batch, ordinal: number): Int32Array {
    let rows = rowNumbers(batch.length);
    for (const [{ column }, sieve] of this.sieves) rows = sieve.sift(batch.columns[column], rows);
    return selectRows(this.node.predicate, batch, ordinal, rows);
  }

  next(): Step {
    const [input] = this.inputs;
    const step = input.peek();
    if (step.kind !== 'batch') return step;
    const { result: selected, length } = untilError(
      sliceBatch(step, 0, rowsForStep(this.node.predicate, step)),
      (rows) => this.select(rows, input.rows),
    );
    input.take(length);
    if (selected.length === 0) return WORKING;
    const output = pickColumns(step, this.node.output);
    return selected.length === step.length ? output : gatherBatch(output, selected);
  }

  protected override get countsRows(): boolean {
    return isVolatile(this.node.predicate);
  }
}

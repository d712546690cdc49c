import { isVolatile } from '../expressions/expression.js';
import { untilError } from '../expressions/kernel.js';
import { selectRows } from '../expressions/select.js';
import { rowsForStep } from '../expressions/step-size.js';
import type { FilterNode } from '../plan/physical.js';
import { gatherBatch, pickColumns, sliceBatch } from '../vector/batch.js';
import { Operator } from './operator.js';
import { type Step, WORKING } from './step.js';

export class Filter extends Operator<FilterNode> {
  state = {};

  next(): Step {
    const [input] = this.inputs;
    const step = input.peek();
    if (step.kind !== 'batch') return step;
    const { result: selected, length } = untilError(
      sliceBatch(step, 0, rowsForStep(this.node.predicate, step)),
      (rows) => selectRows(this.node.predicate, rows, input.rows),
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

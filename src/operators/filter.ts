import { isVolatile } from '../expressions/expression.js';
import { selectRows, untilError } from '../expressions/kernel.js';
import type { FilterNode } from '../plan/physical.js';
import { gatherBatch, pickColumns } from '../vector/batch.js';
import { Operator } from './operator.js';
import { type Step, WORKING } from './step.js';

export class Filter extends Operator<FilterNode> {
  state = {};

  next(): Step {
    const [input] = this.inputs;
    const step = input.peek();
    if (step.kind !== 'batch') return step;
    const { result: selected, length } = untilError(step, (rows) => selectRows(this.node.predicate, rows, input.rows));
    input.take(length);
    if (selected.length === 0) return WORKING;
    const output = pickColumns(step, this.node.output);
    return selected.length === step.length ? output : gatherBatch(output, selected);
  }

  protected override get countsRows(): boolean {
    return isVolatile(this.node.predicate);
  }
}

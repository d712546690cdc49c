import { isVolatile } from '../expressions/expression.js';
import { evaluate, untilError } from '../expressions/kernel.js';
import { rowsForStep } from '../expressions/step-size.js';
import type { ProjectNode } from '../plan/physical.js';
import { batchOf, sliceBatch } from '../vector/batch.js';
import { Operator } from './operator.js';
import type { Step } from './step.js';

export class Project extends Operator<ProjectNode> {
  state = {};

  next(): Step {
    const [input] = this.inputs;
    const step = input.peek();
    if (step.kind !== 'batch') return step;
    const { result: columns, length } = untilError(
      sliceBatch(step, 0, rowsForStep(this.node.expressions, step)),
      (rows) => this.node.expressions.map((expression) => evaluate(expression, rows, input.rows)),
    );
    input.take(length);
    return batchOf(columns, length);
  }

  override skip(rows: number): void {
    this.inputs[0].take(rows);
  }

  protected override get countsRows(): boolean {
    return this.node.expressions.some(isVolatile);
  }
}

import type { Saved } from '../operators/context.js';
import type { PlanNode } from '../plan/physical.js';

export interface OperatorState {
  readonly operator: PlanNode['kind'];
  readonly table?: string;
  /** Rows that its consumer has taken. */
  readonly rows: number;
  /** Of the rows that it will give next from this state, how many were taken already. */
  readonly used: number;
  readonly state: object;
  readonly inputs: readonly OperatorState[];
}

export function describeState(node: PlanNode, [rows, used, state, ...inputs]: Saved): OperatorState {
  return {
    operator: node.kind,
    ...(node.kind === 'Scan' && { table: node.table }),
    rows,
    used,
    state,
    inputs: node.inputs.map((input, at) => describeState(input, inputs[at])),
  };
}

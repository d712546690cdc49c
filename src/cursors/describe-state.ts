import type { Saved } from '../operators/context.js';
import { plannedId, type PlanNode } from '../plan/physical.js';

export interface OperatorState {
  readonly operator: PlanNode['kind'];
  readonly table?: string;
  /** A Spool or Recursive has this number, and so has each SpoolScan that reads it. */
  readonly spool?: number;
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
    ...('table' in node && { table: node.table }),
    ...((node.kind === 'Spool' || node.kind === 'Recursive') && { spool: plannedId(node.id) }),
    ...(node.kind === 'SpoolScan' && { spool: plannedId(node.spool) }),
    rows,
    used,
    state,
    inputs: node.inputs.map((input, at) => describeState(input, inputs[at])),
  };
}

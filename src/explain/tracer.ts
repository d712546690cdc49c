import type { Probe, TaskResult } from '../operators/context.js';
import type { Step } from '../operators/step.js';
import { plannedId, type PlanNode } from '../plan/physical.js';
import { TYPES } from '../types/sql-type.js';
import { valueAt } from '../vector/column.js';
import type { Explanation } from './explanation.js';
import { literalText, shortened } from './expression-text.js';
import type { Outline } from './outline.js';

/** A call of `next`: the id of the node, and its answer. */
export type Call = readonly [node: number, answer: string];

export const TRACED_CALLS = 1000;
const ROW_LENGTH = 120;
const INDENTED_LEVELS = 100;

/** Ends a query whose trace has no room for another call. */
export class TraceFull extends Error {}

function answerText(step: Step, { kind, types }: PlanNode): string {
  if (step.kind !== 'batch') return step.kind;
  const values = (kind === 'Partition' ? types.slice(0, -1) : types).slice(0, ROW_LENGTH).map((type, position) => {
    const value = valueAt(step.columns[position], 0);
    return literalText(value === null ? null : TYPES[type].format(value), type);
  });
  return `row (${shortened(values.join(', '), ROW_LENGTH)})${step.length > 1 ? ` and ${step.length - 1} more` : ''}`;
}

/** Records each call of `next`, in the order in which they begin. All tasks must run on this thread. */
export class Tracer implements Probe {
  readonly calls: Call[];

  constructor(earlier: readonly Call[] = []) {
    this.calls = [...earlier];
  }

  watch(operator: Parameters<Probe['watch']>[0]): void {
    const { node } = operator;
    const next = operator.next.bind(operator);
    operator.next = () => {
      if (this.calls.length >= TRACED_CALLS) throw new TraceFull();
      const at = this.calls.push([plannedId(node.id), 'not finished']) - 1;
      const step = next();
      this.calls[at] = [plannedId(node.id), answerText(step, node)];
      return step;
    };
  }

  spilled(): void {
    // Spills are not traced.
  }

  task(_: PlanNode, perform: (probe: Probe) => Promise<TaskResult>): Promise<TaskResult> {
    return perform(this);
  }
}

/** The rows of EXPLAIN (TRACE). */
export function traceReport({ outline, options }: Explanation, calls: readonly Call[], isComplete: boolean): string[] {
  const places = new Map<Outline['id'], { Depth: number; Operator: string }>();
  const visit = ({ id, title, inputs }: Outline, depth: number): void => {
    places.set(id, { Depth: depth, Operator: title });
    for (const input of inputs) visit(input, depth + 1);
  };
  visit(outline, 0);
  const entries = calls.map(([id, answer]) => ({ Depth: 0, Operator: '', ...places.get(id), Answer: answer }));
  if (options.format === 'json') return [JSON.stringify([{ Trace: entries, Complete: isComplete }])];
  const lines = entries.map(
    ({ Depth, Operator, Answer }) => `${'  '.repeat(Math.min(Depth, INDENTED_LEVELS))}${Operator}: next -> ${Answer}`,
  );
  return isComplete ? lines : [...lines, `The trace stops after ${TRACED_CALLS} calls.`];
}

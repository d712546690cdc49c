import type { Input } from '../../src/operators/operator.js';
import type { PlanNode } from '../../src/plan/physical.js';

const BREAKER = ['waiting', 'partial', 'unfinished task', 'output', 'part-used batch'];

/** Where each kind of operator can be suspended. */
const SITUATIONS: Record<PlanNode['kind'], string[]> = {
  Scan: ['running'],
  Values: ['running'],
  Filter: ['running', 'part-used batch'],
  Project: ['running'],
  Limit: ['running'],
  Sort: ['waiting', 'partial', 'unfinished task', 'merge', 'output'],
  TopK: ['waiting', 'partial', 'unfinished task', 'merge', 'output'],
  Aggregate: BREAKER,
  Distinct: BREAKER,
  StreamAggregate: ['running', 'part-used batch'],
  MergeJoin: ['running', 'inside a probe row', 'matched row', 'part-used batch'],
  Partition: ['waiting', 'partial', 'unfinished task', 'output'],
  HashJoin: ['build', 'probe', 'unmatched', 'inside a probe row', 'later slice', 'matched row', 'part-used batch'],
  Expand: ['running', 'inside an input row', 'part-used batch'],
  Window: ['waiting', 'partial', 'output'],
  Append: ['running', 'later branch'],
  Spool: ['waiting', 'partial', 'unfinished task', 'output'],
  SpoolScan: ['waiting', 'output'],
  With: ['running'],
  Recursive: ['running', 'later round', 'part-used batch'],
};

export const EVERY_SITUATION = Object.entries(SITUATIONS).flatMap(([kind, all]) => all.map((one) => `${kind}: ${one}`));

/** The situation of each operator, as a checkpoint would save it now. */
export function situationsOf(root: Input): string[] {
  const visit = (node: PlanNode, [, used, saved, ...inputs]: ReturnType<Input['save']>): string[] => {
    const state = saved as Record<string, unknown>;
    const own = [
      state.phase ?? 'running',
      used > 0 && 'part-used batch',
      state.unfinished && 'unfinished task',
      state.tried && 'inside a probe row',
      state.slice && 'later slice',
      state.given && 'inside an input row',
      state.branch && 'later branch',
      state.round && 'later round',
      state.matched && 'matched row',
    ];
    return [
      ...own.filter(Boolean).map((situation) => `${node.kind}: ${situation}`),
      ...node.inputs.flatMap((input, at) => visit(input, inputs[at])),
    ];
  };
  return visit(root.operator.node, root.save());
}

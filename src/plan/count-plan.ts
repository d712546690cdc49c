import type { Plan, PlanNode } from './physical.js';

/** A node with as many rows as `node`. Only the top of the plan changes, so the order of what feeds it cannot. */
function sameCount(node: PlanNode): PlanNode {
  switch (node.kind) {
    case 'Project':
    case 'Sort':
    case 'TopK': {
      const input = sameCount(node.inputs[0]);
      if (node.kind !== 'TopK') return input;
      return { kind: 'Limit', id: node.id, types: input.types, inputs: [input], offset: 0, count: node.top ?? null };
    }
    case 'Limit': {
      const input = sameCount(node.inputs[0]);
      return { ...node, types: input.types, inputs: [input] };
    }
    case 'Scan':
    case 'IndexScan':
      return { ...node, types: [], columns: [] };
    case 'With': {
      const body = sameCount(node.inputs[0]);
      return { ...node, types: body.types, inputs: [body, ...node.inputs.slice(1)] };
    }
    case 'Filter':
    case 'Expand':
    case 'HashJoin':
    case 'MergeJoin':
    case 'IndexJoin':
      return { ...node, types: [], output: [] };
    default:
      return node;
  }
}

/** The plan that returns one bigint: the number of rows of `plan`. */
export function countPlan({ root, budgets }: Plan): Plan {
  const aggregates = [{ kind: 'count', column: null }] as const;
  // Planning numbers nodes from 1.
  return {
    budgets,
    root: { kind: 'Aggregate', id: 0, types: ['bigint'], inputs: [sameCount(root)], keyCount: 0, aggregates },
  };
}

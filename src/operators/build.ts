import type { PlanNode } from '../plan/physical.js';
import { Aggregate } from './aggregate.js';
import { Append } from './append.js';
import type { Context, Saved } from './context.js';
import { Expand } from './expand.js';
import { Filter } from './filter.js';
import { HashJoin } from './hash-join.js';
import { IndexJoin } from './indexes/index-join.js';
import { IndexLookup } from './indexes/index-lookup.js';
import { IndexScan } from './indexes/index-scan.js';
import { Limit } from './limit.js';
import { Input, type Operator } from './operator.js';
import { AlignedScan } from './ordered/aligned-scan.js';
import { MergeJoin } from './ordered/merge-join.js';
import { StreamAggregate } from './ordered/stream-aggregate.js';
import { Partition } from './partition.js';
import { Partitionwise } from './partitionwise.js';
import { Project } from './project.js';
import { Recursive } from './recursive.js';
import { Scan } from './scan.js';
import { Sort } from './sort.js';
import { Spool } from './spool.js';
import { Values } from './values.js';
import { Window } from './window/window.js';
import { With } from './with.js';

function createOperator(node: PlanNode, context: Context): Operator {
  const inputs = node.inputs.map((input) => buildOperators(input, context));
  switch (node.kind) {
    case 'Scan':
      if (node.search) return new IndexLookup(node, inputs, context);
      return new (node.alignedOn === undefined ? Scan : AlignedScan)(node, inputs, context);
    case 'IndexScan':
      return new IndexScan(node, inputs, context);
    case 'IndexJoin':
      return new IndexJoin(node, inputs, context);
    case 'Values':
      return new Values(node, inputs, context);
    case 'Filter':
      return new Filter(node, inputs, context);
    case 'Project':
      return new Project(node, inputs, context);
    case 'Limit':
      return new Limit(node, inputs, context);
    case 'Sort':
    case 'TopK':
      return new Sort(node, inputs, context);
    case 'Aggregate':
    case 'Distinct':
      return new Aggregate(node, inputs, context);
    case 'StreamAggregate':
      return new StreamAggregate(node, inputs, context);
    case 'MergeJoin':
      return new MergeJoin(node, inputs, context);
    case 'Partition':
      return new Partition(node, inputs, context);
    case 'HashJoin':
      return new HashJoin(node, inputs, context);
    case 'Expand':
      return new Expand(node, inputs, context);
    case 'Window':
      return new Window(node, inputs, context);
    case 'Append':
      return new Append(node, inputs, context);
    case 'Spool':
    case 'SpoolScan':
      return new Spool(node, inputs, context);
    case 'With':
      return new With(node, inputs, context);
    case 'Partitionwise':
      return new Partitionwise(node, inputs, context, (group) => buildOperators(group, context));
    case 'Recursive':
      return new Recursive(node, inputs, context, (round) => buildOperators(round, context));
  }
}

/** The operators of a plan, at their start or as they were saved. */
export function buildOperators(node: PlanNode, context: Context, saved?: Saved): Input {
  const root = new Input(createOperator(node, context));
  context.probe?.watch(root.operator);
  if (saved) root.restore(saved);
  return root;
}

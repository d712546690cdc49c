import type { Budgets } from '../../plan/budgets.js';
import type { Logical } from '../../plan/logical.js';
import { chooseLeaves } from '../../plan/pruning/choose-leaves.js';
import { sharesOf } from '../../plan/pruning/shares.js';
import { mapInputs, workingTables } from '../../plan/traverse.js';
import { type Division, divisionsOf } from './divisions.js';
import { readsPartitions } from './prune-partitions.js';

/** Below a breaker each thread takes whole shares, so none may have much more than a thread's part of the rows. */
const MOST_SKEW = 1.5;

/** How many rows to take at once, unless the division would not pay. */
function groupRowsFor({ scans, heldRows }: Division, { taskRows, threads }: Budgets): number | undefined {
  if (heldRows === 0) return undefined;
  const shares = sharesOf(
    scans.map(({ scan: { table, pruned }, scheme: { cut } }) => ({
      table,
      cut,
      leaves: pruned?.leaves ?? chooseLeaves(table, []),
    })),
  );
  const total = shares.reduce((sum, { rows }) => sum + rows, 0);
  const most = Math.max((MOST_SKEW * total) / threads, taskRows / 4);
  if (shares.length < 2 || shares.some(({ rows }) => rows > most)) return undefined;
  // Enough for a hash table of about one task's rows. Where few are held, as much as the threads would take in one round.
  return Math.round(taskRows * Math.min(Math.max(1, total / heldRows / 2), 4 * threads));
}

/**
 * Runs a hash join or aggregate on one share of the partitions after another, with all below it that can be divided in
 * the same way. Neither keeps an order, so this may follow the use of known order.
 */
export function goPartitionwise(plan: Logical, budgets: Budgets): Logical {
  // The rounds of a recursion name spills in a way of their own.
  if (!readsPartitions(plan) || workingTables(plan).size > 0) return plan;
  const visit = (node: Logical): Logical => {
    if (!readsPartitions(node) || node.kind === 'recursive') return node;
    const hashes = (node.kind === 'aggregate' && !node.streams) || (node.kind === 'join' && !node.merges);
    for (const division of hashes ? divisionsOf(node) : []) {
      const groupRows = groupRowsFor(division, budgets);
      if (groupRows) return { ...divided(node, division), groupRows } as Logical;
    }
    return mapInputs(node, visit);
  };
  return visit(plan);
}

function divided(node: Logical, division: Division): Logical {
  if (node.kind !== 'scan') return mapInputs(node, (input) => divided(input, division));
  const cut = division.scans.find(({ scan }) => scan === node)?.scheme.cut;
  return cut ? { ...node, cut } : node;
}

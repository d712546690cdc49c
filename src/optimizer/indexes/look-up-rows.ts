import { conjuncts, type Expression } from '../../expressions/expression.js';
import type { IndexedAccess } from '../../plan/index-access.js';
import type { Logical, LogicalOf } from '../../plan/logical.js';
import { inputsOf } from '../../plan/traverse.js';
import type { Index } from '../../storage/indexes/definition.js';
import { longestRuns } from '../../storage/table-order.js';
import { TYPES } from '../../types/sql-type.js';
import { estimate, estimateFilter } from '../estimate.js';
import { COST } from './index-costs.js';
import { keyConditions } from './key-conditions.js';

/** How an index would find the rows of a scan that pass some predicates. */
export function accessBy(index: Index, scan: LogicalOf<'scan'>, predicates: readonly Expression[]): IndexedAccess {
  const { conditions, used, served } = keyConditions(predicates, scan.columns, index.keys);
  const { rows } = estimateFilter(estimate(scan), used);
  return { search: { index, ...conditions, rows: Math.ceil(rows) }, served };
}

/** So few rows are looked up however small the table is. */
const FEW_ROWS = 16;

/** More rows of an ascending column are left to a scan, which skips the same segments and can feed a merge join. */
const MOST_ASCENDING_ROWS = 8192;

function pays({ search }: IndexedAccess, scan: LogicalOf<'scan'>): boolean {
  const { index, choices, from, to, rows } = search;
  const limit = [from, to].find((each) => each && each.text !== null);
  if (choices.length === 0 && !limit) return false;
  // There are no statistics for a range of text, but comparing it is so slow that a lookup never loses much.
  if (limit && TYPES[limit.type].storage === 'text') return true;
  if (rows > MOST_ASCENDING_ROWS && longestRuns(scan.table)[index.keys[0].column] !== undefined) return false;
  return rows <= FEW_ROWS || rows * COST.lookUp < estimate(scan).rows * COST.scan;
}

/** The lookup that leaves the fewest rows, if one is faster than the scan. */
export function bestLookup(scan: LogicalOf<'scan'>, predicates: readonly Expression[]): IndexedAccess | undefined {
  let best: IndexedAccess | undefined;
  for (const index of scan.table.indexes) {
    const access = accessBy(index, scan, predicates);
    if (access.search.rows < (best?.search.rows ?? Infinity) && pays(access, scan)) best = access;
  }
  return best;
}

/** The scan gives only the rows that an index finds for the filter, in the same order. */
export function lookUpRows(filter: LogicalOf<'filter'>): Logical {
  const { input, predicate } = filter;
  if (input.kind !== 'scan') return filter;
  const access = bestLookup(input, conjuncts(predicate));
  return access ? { ...filter, input: { ...input, access } } : filter;
}

/** About what it costs to get the rows of all a plan's tables, by scans and lookups. */
export function readingCost(node: Logical): number {
  if (node.kind === 'filter' && node.input.kind === 'scan') {
    const access = bestLookup(node.input, conjuncts(node.predicate));
    if (access) return access.search.rows * COST.lookUp;
  }
  const inputs = inputsOf(node);
  if (inputs.length === 0) return estimate(node).rows * COST.scan;
  return inputs.reduce((sum, input) => sum + readingCost(input), 0);
}

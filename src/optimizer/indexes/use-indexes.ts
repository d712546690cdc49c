import { columnsOf, conjuncts, isNull, not } from '../../expressions/expression.js';
import { idsOf } from '../../plan/attribute.js';
import type { Budgets } from '../../plan/budgets.js';
import { filtered, type Logical, type LogicalOf, outputIds, outputOf } from '../../plan/logical.js';
import { columnsRead, inputsOf, mapInputs, perNode } from '../../plan/traverse.js';
import { useKnownOrder } from '../order/use-known-order.js';
import { joinByIndex } from './join-by-index.js';
import { lookUpRows } from './look-up-rows.js';
import { orderByIndex } from './order-by-index.js';

const readsIndexedTable: (node: Logical) => boolean = perNode((node) =>
  node.kind === 'scan' ? node.table.indexes.length > 0 : inputsOf(node).some(readsIndexedTable),
);

/** If all aggregates are the least or greatest of a column, the first row in each of those orders is all that they need. */
function extremesByIndex(node: LogicalOf<'aggregate'>, budgets: Budgets): Logical | undefined {
  const { input, keys, aggregates } = node;
  const [source, predicates] = input.kind === 'filter' ? [input.input, conjuncts(input.predicate)] : [input, []];
  if (keys.length > 0 || aggregates.length === 0 || source.kind !== 'scan') return undefined;
  const needed = columnsOf(aggregates.flatMap(({ argument }) => argument ?? []));
  const columns = outputOf(input).filter(({ id }) => needed.has(id));
  const branches = [];
  for (const { kind, argument } of aggregates) {
    if ((kind !== 'min' && kind !== 'max') || argument?.kind !== 'column') return undefined;
    const order = [{ id: argument.column, descending: kind === 'max', nullsFirst: false }];
    const values = filtered(source, [...predicates, not(isNull(argument))]);
    const plan = orderByIndex({ input: values, keys: order, top: 1 }, needed, budgets);
    if (!plan) return undefined;
    branches.push({ plan, ids: idsOf(columns) });
  }
  return { ...node, input: branches.length === 1 ? branches[0].plan : { kind: 'append', columns, branches } };
}

/** `needed` are the columns that those above read. If it `isPaged`, its rows go straight to a reader of pages. */
function within(plan: Logical, needed: ReadonlySet<number>, budgets: Budgets, isPaged = false): Logical {
  if (!readsIndexedTable(plan)) return plan;
  if (plan.kind === 'filter' && plan.input.kind === 'scan') return lookUpRows(plan);
  const node = plan.kind === 'join' && !plan.lookup ? joinByIndex(plan, needed, budgets) : plan;
  const read = columnsRead(node, needed);
  if (node.kind === 'join' && node.lookup) return { ...node, left: within(node.left, read, budgets) };
  const needsSorting = node.kind === 'sort' && useKnownOrder(node).kind === 'sort';
  const ordered = needsSorting ? orderByIndex(node, read, budgets, isPaged) : undefined;
  const extremes = node.kind === 'aggregate' ? extremesByIndex(node, budgets) : undefined;
  const streams = node.kind === 'project' || node.kind === 'limit';
  return ordered ?? extremes ?? mapInputs(node, (input) => within(input, read, budgets, isPaged && streams));
}

/** Lookups, index joins and orders, each where it costs less. Only the use of known order may come after it. */
export function useIndexes(plan: Logical, budgets: Budgets): Logical {
  return within(plan, outputIds(plan), budgets, budgets.isPaged);
}

import type * as pg from 'libpg-query';
import { type Expression, isNull, logical, not, TRUE } from '../../../expressions/expression.js';
import { computed, newId, reference } from '../../../plan/attribute.js';
import { extended, filtered, joined, type Logical } from '../../../plan/logical.js';
import { numbering, WHOLE_PARTITION, type WindowCall } from '../../../plan/window.js';
import type { Index } from '../../../storage/indexes/definition.js';
import type { Table } from '../../../storage/table.js';
import { sqlError, unsupported } from '../../../types/errors.js';
import { plainClause, type Surroundings } from '../../clause.js';
import { ExpressionBinder } from '../../scalars/bind-expression.js';
import { amongConstants, isTrueTest } from '../../scalars/predicates.js';
import { when } from '../../scalars/terms.js';
import { ASCENDING, sortedBy, windowOver } from '../../select/ordering.js';
import { areEqualKeys } from '../../typing/comparable.js';
import { bindArbiters } from './arbiters.js';
import type { Defaults } from './defaults.js';
import type { ProposedRows } from './proposed-rows.js';
import type { ChangedRows } from './returning.js';
import type { Conflicts } from './row-change.js';
import { bindSet } from './set-clause.js';
import { rowScope, scanRows, type StoredRows, type Target } from './target.js';

/** One row for each that was proposed. `guard` holds for those that the table's older rows do not stop. */
export interface SettledRows extends Required<Pick<ChangedRows, 'plan' | 'after' | 'guard'>> {
  readonly before?: readonly Expression[];
  readonly deleted?: Expression;
  readonly conflicts: Conflicts<Expression>;
  /** Puts the rows back in the order in which they were proposed. */
  readonly inOrder: (plan: Logical) => Logical;
}

function keyOf<T>({ keys }: Index, row: readonly T[]): T[] {
  return keys.map(({ column }) => row[column]);
}

/** Numbers the rows, and for each arbiter gives each row the number of the first with its key. */
function withRivals({ plan: rows, row, isOneRow }: ProposedRows, arbiters: readonly Index[]) {
  if (isOneRow || arbiters.length === 0) return { plan: rows, rivals: [], inOrder: (plan: Logical) => plan };
  const position = numbering('row_number');
  let plan = windowOver(rows, [], [], [position]);
  const rivals = arbiters.map((index) => {
    const [key, args] = [keyOf(index, row), [reference(position)]];
    const first: WindowCall = {
      id: newId(),
      type: 'bigint',
      name: 'aggregate',
      kind: 'min',
      args,
      frame: WHOLE_PARTITION,
    };
    plan = windowOver(plan, key, [], [first]);
    return when(not(logical('or', key.map(isNull))), reference(first));
  });
  const inOrder = (input: Logical) => sortedBy(input, [{ expression: reference(position), ...ASCENDING }]);
  return { plan, rivals, inOrder };
}

/** Puts beside each row the older one with its key. Constant keys narrow the scan, and so what the write depends on. */
function withOlder(plan: Logical, table: Table, index: Index, proposed: ProposedRows): StoredRows {
  const older = scanRows(table);
  const key = keyOf(index, older.row);
  const narrowing = keyOf(index, proposed.constants).flatMap((values, at) =>
    values ? amongConstants(key[at], values) : [],
  );
  const condition = areEqualKeys(keyOf(index, proposed.row), key);
  return { ...older, plan: joined('left', plan, filtered(older.plan, narrowing), condition) };
}

function doNothing(rows: Logical, table: Table, arbiters: readonly Index[], proposed: ProposedRows) {
  let plan = rows;
  const free = arbiters.map((index) => {
    const older = withOlder(plan, table, index, proposed);
    plan = older.plan;
    return isNull(older.rowId);
  });
  return { plan, after: proposed.row, guard: logical('and', free) };
}

function doUpdate(
  surroundings: Surroundings,
  { table, name }: Target,
  { plan: pairs, row: before, rowId }: StoredRows,
  proposed: readonly Expression[],
  node: pg.OnConflictClause,
  defaults: Defaults,
) {
  const scope = rowScope(table, name, before).beside(rowScope(table, 'excluded', proposed));
  const isMatched = not(isNull(rowId));
  const where = { ...plainClause('WHERE', surroundings, scope), guards: () => [isMatched] };
  const condition = node.whereClause ? new ExpressionBinder(where).condition(node.whereClause) : TRUE;
  const updates = computed(isTrueTest(when(isMatched, condition)));
  const tested = extended(where.subqueries.attach(pairs, [updates.expression]), [updates]);

  const set = { ...plainClause('UPDATE', surroundings, scope), guards: () => [reference(updates)] };
  const values = bindSet(new ExpressionBinder(set), table, node.targetList, (column) => {
    if (column.counter) throw unsupported('setting a serial or identity column to DEFAULT in ON CONFLICT');
    return defaults.ofRows(column);
  });
  const after = before.map((value, at) => computed(when(reference(updates), values.get(at) ?? value, proposed[at])));
  return {
    plan: extended(set.subqueries.attach(tested, [...values.values()]), after),
    before,
    after: after.map(reference),
    deleted: rowId,
    guard: logical('or', [isNull(rowId), reference(updates)]),
  };
}

export function bindOnConflict(
  surroundings: Surroundings,
  target: Target,
  proposed: ProposedRows,
  node: pg.OnConflictClause,
  defaults: Defaults,
): SettledRows {
  const { table } = target;
  const updates = node.action === 'ONCONFLICT_UPDATE';
  if (updates && !node.infer)
    throw sqlError('syntax_error', 'ON CONFLICT DO UPDATE needs the columns or the constraint name of a key');
  const arbiters = surroundings.binding.nested(node.infer?.location, () =>
    bindArbiters(surroundings, target, node.infer),
  );
  const { plan, rivals, inOrder } = withRivals(proposed, arbiters);
  const settled = updates
    ? doUpdate(surroundings, target, withOlder(plan, table, arbiters[0], proposed), proposed.row, node, defaults)
    : doNothing(plan, table, arbiters, proposed);
  return { ...settled, inOrder, conflicts: { proposed: proposed.row, mayAct: settled.guard, rivals, updates } };
}

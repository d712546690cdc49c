import { type Expression, literal } from '../expressions/expression.js';
import { planQuery } from '../optimizer/optimize.js';
import { type Attribute, computed, unchanged } from '../plan/attribute.js';
import type { Budgets } from '../plan/budgets.js';
import { filtered, type Logical, outputOf, projected, type Query, queryOf } from '../plan/logical.js';
import type { Plan } from '../plan/physical.js';
import { stacked } from '../sql/aggregates/grouping.js';
import { scanOf } from '../sql/from/bind-relation.js';
import { temporaryTable } from '../storage/changes.js';
import { applyChanges, EMPTY_SNAPSHOT, requireTable, type Snapshot } from '../storage/snapshot.js';
import type { Table } from '../storage/table.js';
import { consolidated, DIFF, IS_ADDED, repeated, signed } from '../views/signed-rows.js';
import { conditionsOn, type Match } from './row-filter.js';
import type { TableChange } from './table-change.js';

// A plan of items gives the table's columns, and then an integer that is 1 or -1. That of a change is made again whenever
// it is needed, so it is not optimized: its order must not depend on the rules of one release.

const [PLUS, MINUS] = [literal(1, 'integer'), literal(-1, 'integer')];

/** Up to this many rows, a change is computed once for all readers, and filtered for each. */
const SMALL_ROWS = 2048;

export function isSmall({ rows }: TableChange): boolean {
  return rows <= SMALL_ROWS;
}

function items(rows: Logical, columns: readonly Attribute[], diff: Expression): Query {
  return queryOf(projected(rows, [...columns.map(unchanged), computed(diff)]));
}

export function planFirstRows(table: Table, matches: readonly Match[], budgets: Budgets): Plan {
  const { plan } = scanOf(table);
  const columns = outputOf(plan);
  return planQuery(items(filtered(plan, conditionsOn(columns, matches)), columns, PLUS), budgets);
}

/** A snapshot with nothing but the rows that came and those that went. */
export function changedRows(change: TableChange): Snapshot {
  const { columns } = change.table;
  const uncommitted = (['added', 'removed'] as const).flatMap((name) =>
    temporaryTable(name, { columns, segments: change[name] }),
  );
  return { ...applyChanges(EMPTY_SNAPSHOT, uncommitted), uncommitted };
}

/** On the snapshot of `changedRows`: the net change, removals first. */
export function changeQuery(change: TableChange, snapshot: Snapshot, matches: readonly Match[]): Query {
  const columns = outputOf(scanOf(change.table).plan);
  const conditions = conditionsOn(columns, matches);
  const scan = (name: string): Logical => ({ kind: 'scan', table: requireTable(snapshot, name), columns });
  if (change.removed.length === 0) return items(filtered(scan('added'), conditions), columns, PLUS);
  if (change.added.length === 0) return items(filtered(scan('removed'), conditions), columns, MINUS);
  // A small change has the same order here as when it is shared.
  const [early, late] = isSmall(change) ? [[], conditions] : [conditions, []];
  const sides = [signed(filtered(scan('removed'), early), -1), signed(filtered(scan('added'), early), 1)];
  const net = consolidated(stacked(sides, [...columns, DIFF]));
  const sorted: Logical = { kind: 'sort', input: net, keys: [{ id: DIFF.id, descending: false, nullsFirst: false }] };
  const sign: Expression = { kind: 'case', type: 'integer', args: [IS_ADDED, PLUS, MINUS] };
  return items(repeated(filtered(sorted, late)), columns, sign);
}

import type * as pg from 'libpg-query';
import type { Binding } from '../../binding.js';
import { required } from '../../parse.js';
import { Defaults } from './defaults.js';
import { bindOnConflict } from './on-conflict.js';
import { bindProposedRows } from './proposed-rows.js';
import { bindReturning } from './returning.js';
import { queryOfEffects, type RowChange } from './row-change.js';
import { bindTarget, surroundingsOf } from './target.js';

export function bindInsert(binding: Binding, statement: pg.InsertStmt): RowChange {
  const { onConflictClause, returningClause } = statement;
  const surroundings = surroundingsOf(binding, statement);
  const target = bindTarget(binding, required(statement.relation));
  const { table } = target;
  const defaults = new Defaults(binding, table);
  const proposed = bindProposedRows(surroundings, table, statement, defaults);
  const settled = onConflictClause && bindOnConflict(surroundings, target, proposed, onConflictClause, defaults);
  const changed = settled ?? { plan: proposed.plan, after: proposed.row };
  const { plan, returned, returning } = bindReturning(surroundings, target, changed, returningClause);
  const effects = { inserted: changed.after, deleted: settled?.deleted, conflicts: settled?.conflicts, returned };
  const query = queryOfEffects(settled?.inOrder(plan) ?? plan, effects);
  return { command: 'INSERT', table, ...query, returning, numbered: defaults.numbered };
}

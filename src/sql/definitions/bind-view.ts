import type * as pg from 'libpg-query';
import type { View } from '../../storage/view.js';
import { sqlError } from '../../types/errors.js';
import type { Binding } from '../binding.js';
import { refuse, required, selectOf } from '../parse.js';
import { bindSelect, outermost } from '../select/bind-select.js';
import { columnsOfQuery, newName } from './bind-table.js';

export interface CreateView {
  readonly command: 'CREATE VIEW';
  readonly view: View;
  readonly orReplace: boolean;
}

export function bindCreateView(binding: Binding, statement: pg.ViewStmt, sql: string): CreateView {
  refuse({
    'WITH CHECK OPTION': (statement.withCheckOption ?? 'NO_CHECK_OPTION') !== 'NO_CHECK_OPTION',
    'an option of a view': statement.options,
  });
  const relation = required(statement.view);
  if (relation.relpersistence === 'u') throw sqlError('syntax_error', 'a view cannot be unlogged');
  const { query, sources } = binding.definingView(() => bindSelect(outermost(binding), selectOf(statement.query)));
  const view = { name: newName(relation), columns: columnsOfQuery(query, statement.aliases), sql, sources };
  return { command: 'CREATE VIEW', view, orReplace: statement.replace ?? false };
}

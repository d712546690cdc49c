import { randomUUID } from 'node:crypto';
import type * as pg from 'libpg-query';
import { requireTable } from '../../storage/snapshot.js';
import { isMaterialized, type MaterializedView, type View } from '../../storage/view.js';
import { quoted, sqlError } from '../../types/errors.js';
import type { Binding } from '../binding.js';
import { refuse, required, selectOf } from '../parse.js';
import { relationName, writableName } from '../qualified-names.js';
import { bindSelect, outermost } from '../select/bind-select.js';
import { columnsOfQuery, newName } from './bind-table.js';

export interface CreateView {
  readonly command: 'CREATE VIEW';
  readonly view: View;
  readonly orReplace: boolean;
}

export interface CreateMaterializedView {
  readonly command: 'CREATE MATERIALIZED VIEW';
  readonly view: MaterializedView;
  readonly ifNotExists: boolean;
}

export interface Refresh {
  readonly command: 'REFRESH MATERIALIZED VIEW';
  readonly view: MaterializedView;
}

function bindView(
  binding: Binding,
  relation: pg.RangeVar,
  aliases: pg.Node[] | undefined,
  select: pg.Node | undefined,
  sql: string,
): View {
  if (relation.relpersistence === 'u') throw sqlError('syntax_error', 'a view cannot be unlogged');
  const { query, sources } = binding.definingView(() => bindSelect(outermost(binding), selectOf(select)));
  return { name: newName(relation), columns: columnsOfQuery(query, aliases), sql, sources };
}

export function bindCreateView(binding: Binding, statement: pg.ViewStmt, sql: string): CreateView {
  refuse({
    'WITH CHECK OPTION': (statement.withCheckOption ?? 'NO_CHECK_OPTION') !== 'NO_CHECK_OPTION',
    'an option of a view': statement.options,
  });
  const view = bindView(binding, required(statement.view), statement.aliases, statement.query, sql);
  return { command: 'CREATE VIEW', view, orReplace: statement.replace ?? false };
}

export function bindCreateMaterializedView(
  binding: Binding,
  statement: pg.CreateTableAsStmt,
  sql: string,
): CreateMaterializedView {
  const { rel, colNames, options, tableSpaceName, accessMethod, skipData } = required(statement.into);
  refuse({ 'an option of a view': options ?? tableSpaceName ?? accessMethod, 'WITH NO DATA': skipData });
  const view = {
    ...bindView(binding, required(rel), colNames, statement.query, sql),
    materialized: { id: randomUUID() },
  };
  refuse({ 'a materialized view with no columns': view.columns.length === 0 });
  return { command: 'CREATE MATERIALIZED VIEW', view, ifNotExists: statement.if_not_exists ?? false };
}

export function bindRefresh({ snapshot }: Binding, { relation, skipData }: pg.RefreshMatViewStmt): Refresh {
  refuse({ 'WITH NO DATA': skipData });
  const name = writableName(relationName(required(relation)), 'undefined_table');
  const view = snapshot.views.get(name);
  if (view && isMaterialized(view)) return { command: 'REFRESH MATERIALIZED VIEW', view };
  if (!view) requireTable(snapshot, name);
  throw sqlError('wrong_object_type', `${quoted(name)} is not a materialized view`);
}

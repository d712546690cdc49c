import type { TableColumn } from '../../storage/table.js';
import type { View } from '../../storage/view.js';
import { quoted, sqlError } from '../../types/errors.js';
import { describeType } from '../../types/sql-type.js';
import { checkRelation, type Draft } from '../draft.js';
import { isFree, wrongKind } from './names.js';

/** What reads a relation relies on its columns, so the first that is not kept in its place is a fault. */
function lostColumn(before: readonly TableColumn[], after: readonly TableColumn[]): string | undefined {
  const describe = (column?: TableColumn) => column && `${quoted(column.name)} ${describeType(column.type)}`;
  const at = before.findIndex((column, position) => describe(column) !== describe(after.at(position)));
  if (at < 0) return undefined;
  const change = after.length > at ? `become ${describe(after[at]) ?? ''}` : 'be dropped';
  return `its column ${describe(before[at]) ?? ''} cannot ${change}`;
}

export function createView(draft: Draft, view: View, orReplace: boolean): void {
  const { name, columns } = view;
  checkRelation(name, columns);
  if (!isFree(draft, name, orReplace)) {
    const existing = draft.view(name);
    if (!existing || existing.materialized) throw wrongKind(name, 'view');
    const fault = lostColumn(existing.columns, columns);
    if (fault) throw sqlError('invalid_table_definition', `cannot replace view ${quoted(name)}: ${fault}`);
  }
  draft.apply({ kind: 'view', view });
}

export function checkNotView(name: string, view: View | undefined): void {
  if (view) throw wrongKind(name, 'table', 'Rows cannot be loaded into a view.');
}

/** For a table that is made anew under its old name. */
export function checkKeepsViews(draft: Draft, name: string, columns: readonly TableColumn[]): void {
  const dependent = draft.dependents(name).at(0);
  const fault = dependent === undefined ? undefined : lostColumn(draft.table(name)?.columns ?? [], columns);
  if (dependent === undefined || !fault) return;
  const message = `view ${quoted(dependent)} depends on table ${quoted(name)}, so ${fault}`;
  throw sqlError('dependent_objects_still_exist', message);
}

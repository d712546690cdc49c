import type { Definition, Drop } from '../sql/statements/bind-definition.js';
import type { TableColumn } from '../storage/table.js';
import type { View } from '../storage/view.js';
import { quoted, sqlError } from '../types/errors.js';
import { describeType } from '../types/sql-type.js';
import { insertQuery } from './change-rows.js';
import { checkRelation, type Draft } from './draft.js';
import type { WriteEnvironment } from './environment.js';

function wrongKind(name: string, kind: 'table' | 'view', hint?: string) {
  return sqlError('wrong_object_type', `${quoted(name)} is not a ${kind}`, { hint });
}

/** Whether a new table or view can have the name. If it cannot, that is an error unless `mayExist`. */
export function isFree(draft: Draft, name: string, mayExist = false): boolean {
  if (!draft.table(name) && !draft.view(name)) return true;
  if (mayExist) return false;
  throw sqlError('duplicate_table', `relation ${quoted(name)} already exists`);
}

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
    if (!existing) throw wrongKind(name, 'view');
    const fault = lostColumn(existing.columns, columns);
    if (fault) throw sqlError('invalid_table_definition', `cannot replace view ${quoted(name)}: ${fault}`);
  }
  draft.apply({ kind: 'view', view });
}

export function drop(draft: Draft, { command, names, ifExists, cascade }: Drop): void {
  const [kind, other] = command === 'DROP TABLE' ? (['table', 'view'] as const) : (['view', 'table'] as const);
  const dropped = new Set<string>();
  for (const name of names) {
    if (draft[other](name)) throw wrongKind(name, kind, `Use DROP ${other.toUpperCase()}.`);
    if (draft[kind](name)) dropped.add(name);
    else if (!ifExists) throw sqlError('undefined_table', `${kind} ${quoted(name)} does not exist`);
  }
  for (const name of dropped) {
    for (const dependent of draft.dependents(name)) {
      if (!cascade && !dropped.has(dependent)) {
        const message = `cannot drop ${kind} ${quoted(name)} because view ${quoted(dependent)} depends on it`;
        throw sqlError('dependent_objects_still_exist', message, { hint: 'Add CASCADE to drop such views too.' });
      }
      dropped.add(dependent);
    }
  }
  for (const name of dropped) draft.apply({ kind: 'drop', name });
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

/** Returns the number of rows written. */
export async function runDefinition(
  environment: WriteEnvironment,
  draft: Draft,
  definition: Definition,
): Promise<number> {
  switch (definition.command) {
    case 'CREATE TABLE':
    case 'CREATE TABLE AS': {
      if (!isFree(draft, definition.name, definition.ifNotExists)) return 0;
      const table = draft.create({ name: definition.name, columns: definition.columns, indexes: [] });
      return definition.query ? insertQuery(environment, draft, table, definition.query) : 0;
    }
    case 'CREATE VIEW':
      createView(draft, definition.view, definition.orReplace);
      return 0;
    case 'DROP TABLE':
    case 'DROP VIEW':
      drop(draft, definition);
      return 0;
  }
}

import type { Rename } from '../../sql/definitions/bind-alter.js';
import { withColumnNames } from '../../sql/definitions/stored-expressions.js';
import { definitionOf, type TableDefinition } from '../../storage/table.js';
import type { View } from '../../storage/view.js';
import { quoted, sqlError } from '../../types/errors.js';
import { meantName } from '../../types/loose-name.js';
import type { Draft } from '../draft.js';
import { edited } from './alter-columns.js';
import { updateSources } from './dependents.js';
import {
  checkNewConstraint,
  checkNotFollowedKey,
  columnPosition,
  exists,
  hasConstraint,
  isFree,
  kindOf,
  noSuchConstraint,
  ownerOf,
  type RelationKind,
  wrongKind,
} from './names.js';
import { tableToChange } from './redefine.js';

const DEMANDED_KINDS: Partial<Record<Rename['command'], RelationKind>> = {
  'ALTER VIEW': 'view',
  'ALTER MATERIALIZED VIEW': 'materialized view',
  'ALTER SEQUENCE': 'sequence',
};

function renamedIn<Item extends { readonly name: string }>(items: readonly Item[], from: string, to: string): Item[] {
  return items.map((item) => (item.name === from ? { ...item, name: to } : item));
}

function withColumnRenamed<Relation extends TableDefinition | View>(
  relation: Relation,
  from: string,
  to: string,
): Relation {
  const position = columnPosition(relation, from);
  if (relation.columns.some(({ name }) => name === to))
    throw sqlError('duplicate_column', `column ${quoted(to)} of relation ${quoted(relation.name)} already exists`);
  return { ...relation, columns: relation.columns.with(position, { ...relation.columns[position], name: to }) };
}

function withPartRenamed(
  draft: Draft,
  table: TableDefinition,
  { kind, name: from }: NonNullable<Rename['part']>,
  to: string,
) {
  if (kind === 'column') {
    const rename = (name: string) => (name === meantName(from, table.columns) ? to : name);
    const checks = table.checks?.map((check) => ({ ...check, sql: withColumnNames(check.sql, rename) }));
    return edited({ ...withColumnRenamed(table, from, to), checks });
  }
  checkNotFollowedKey(table, from);
  if (!hasConstraint(table, from)) throw noSuchConstraint(table, from);
  if (!table.checks?.some(({ name }) => name === from)) return withRelationRenamed(draft, table, from, to);
  checkNewConstraint(table, to);
  return { ...table, checks: renamedIn(table.checks, from, to) };
}

/** Renames the table itself, or one of its indexes or sequences. */
function withRelationRenamed(draft: Draft, table: TableDefinition, from: string, to: string): TableDefinition {
  isFree(draft, to);
  if (from === table.name) return { ...table, name: to };
  if (table.indexes.some(({ name, constraint }) => name === from && constraint)) checkNewConstraint(table, to);
  const columns = table.columns.map((column) =>
    column.counter?.name === from ? { ...column, counter: { ...column.counter, name: to } } : column,
  );
  return { ...table, columns, indexes: renamedIn(table.indexes, from, to) };
}

function renameInView(draft: Draft, view: View, { part, to }: Rename): void {
  if (part?.kind === 'constraint') throw noSuchConstraint(view, part.name);
  if (!part) isFree(draft, to);
  const renamed = <Relation extends TableDefinition | View>(relation: Relation) =>
    part ? withColumnRenamed(relation, part.name, to) : { ...relation, name: to };
  const table = draft.table(view.name, 'rows');
  if (table) draft.apply({ kind: 'alter', name: view.name, definition: renamed(definitionOf(table)) });
  if (!part) draft.apply({ kind: 'drop', name: view.name });
  draft.apply({ kind: 'view', view: renamed(view) });
}

/** As in PostgreSQL, ALTER TABLE and ALTER INDEX rename a relation of any kind. */
export function rename(draft: Draft, statement: Rename): void {
  const { command, name, part, to } = statement;
  if (!exists(draft, name, statement.ifExists)) return;
  const kind = kindOf(draft, name);
  const demanded = DEMANDED_KINDS[command] ?? kind;
  if (!part && demanded && demanded !== kind) throw wrongKind(name, demanded);
  const view = draft.view(name);
  if (view) {
    renameInView(draft, view, statement);
  } else {
    const owner = part || kind === 'partition' ? name : (ownerOf(draft, name)?.name ?? name);
    const table = definitionOf(tableToChange(draft, owner));
    const definition = part ? withPartRenamed(draft, table, part, to) : withRelationRenamed(draft, table, name, to);
    draft.apply({ kind: 'alter', name: table.name, definition });
  }
  if (!part) updateSources(draft, new Set([name]), (source) => ({ ...source, name: to }));
}

import { randomUUID } from 'node:crypto';
import { idsOf } from '../../plan/attribute.js';
import { ascendingKeys } from '../../sql/definitions/bind-index.js';
import type { Index } from '../../storage/indexes/definition.js';
import { materializedViews, requireTable, type Snapshot } from '../../storage/snapshot.js';
import { definitionOf, type Table, type TableColumn, type TableDefinition } from '../../storage/table.js';
import type { MaterializedView } from '../../storage/view.js';
import { type Program, type Search, stageColumns } from '../../views/program.js';
import type { Stage } from '../../views/stage.js';
import { programOf } from '../../views/view-program.js';
import { KEY_COLUMNS, withIndex, withoutIndexes } from '../definitions/keys.js';
import { redefine } from '../definitions/redefine.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';

// The tables and indexes that materialized views make for themselves.

function withIndexOn(draft: Draft, table: TableDefinition, positions: readonly number[]): TableDefinition {
  const names = [...new Set(positions)].slice(0, KEY_COLUMNS).map((position) => table.columns[position].name);
  const { indexes } = withIndex(draft, table, { kind: 'index', keys: ascendingKeys(names), forViews: true });
  return { ...table, indexes };
}

/** It is clustered by what finds a row to remove: the stage's keys, or else all its columns. */
function createTable(
  draft: Draft,
  view: MaterializedView,
  stage: Stage,
  columns: readonly TableColumn[],
  searches: readonly Search[],
): void {
  const { table: name, keys } = stage;
  const searched = searches.find(({ table }) => table === name)?.columns ?? [];
  const positions =
    keys.length > 0 ? keys.map(({ id }) => idsOf(stage.columns).indexOf(id)) : [...searched, ...columns.keys()];
  const table = withIndexOn(
    draft,
    { id: randomUUID(), name, columns, indexes: [], keptFor: view.materialized.id },
    positions,
  );
  draft.apply({ kind: 'create', definition: { ...table, clusteredBy: table.indexes.at(0)?.id } });
}

/** Makes the tables of a new view, or new ones for the stages of a view that now has another program. */
export function layOut(draft: Draft, view: MaterializedView, { stages, searches, layout }: Program): void {
  for (const { name, keptFor } of draft.snapshot.tables.values())
    if (keptFor === view.materialized.id && name !== view.name) draft.apply({ kind: 'drop', name });
  for (const stage of stages) {
    if (stage.table !== view.name) createTable(draft, view, stage, stageColumns(stage), searches);
    else if (!draft.snapshot.tables.has(view.name)) createTable(draft, view, stage, view.columns, searches);
  }
  draft.apply({ kind: 'view', view: { ...view, materialized: { ...view.materialized, layout } } });
}

function serves({ keys, unique }: Index, { columns }: Search): boolean {
  const leading = keys.slice(0, columns.length);
  return (
    (unique === true || leading.length === Math.min(columns.length, KEY_COLUMNS)) &&
    leading.every(({ column }) => columns.includes(column))
  );
}

/** The table that has this name, or a partition with it. */
export function wholeTable(snapshot: Snapshot, name: string): Table {
  const { id } = requireTable(snapshot, name);
  return snapshot.tables.get(name) ?? ([...snapshot.tables.values()].find((table) => table.id === id) as Table);
}

export async function addIndexes(environment: WriteEnvironment, draft: Draft, { searches }: Program): Promise<void> {
  for (const search of searches) {
    const table = wholeTable(draft.snapshot, search.table);
    if (table.indexes.some((index) => serves(index, search))) continue;
    draft.table(table.name, 'rows');
    await redefine(environment, draft, withIndexOn(draft, definitionOf(table), search.columns));
  }
}

/** Drops the stages of views that are gone, and the indexes that no view searches any more. */
export function dropUnused(draft: Draft): void {
  draft.assumeSame(materializedViews);
  const { snapshot } = draft;
  const views = materializedViews(snapshot);
  const searches = () => views.flatMap((view) => programOf(view, snapshot).searches);
  for (const table of snapshot.tables.values()) {
    const { name, keptFor, clusteredBy } = table;
    const isUnused = (index: Index) =>
      index.forViews === true &&
      index.id !== clusteredBy &&
      !searches().some((search) => requireTable(snapshot, search.table).id === table.id && serves(index, search));
    if (keptFor !== undefined && !views.some(({ materialized }) => materialized.id === keptFor)) {
      draft.apply({ kind: 'drop', name });
    } else if (table.indexes.some(isUnused)) {
      draft.table(name);
      draft.apply({ kind: 'alter', name, definition: withoutIndexes(definitionOf(table), isUnused) });
    }
  }
}

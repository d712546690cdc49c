import { layoutOf } from '../../storage/partitions/layout.js';
import type { View, ViewSource } from '../../storage/view.js';
import { quoted, sqlError } from '../../types/errors.js';
import type { Draft } from '../draft.js';
import type { Design, RelationKind } from './names.js';

function stillNeeded(what: string, view: string) {
  return sqlError('dependent_objects_still_exist', `cannot drop ${what} because view ${quoted(view)} depends on it`, {
    hint: 'Add CASCADE to drop such views too.',
  });
}

/** Drops tables or views, and with `cascade` the views that read them. */
export function dropRelations(draft: Draft, kind: RelationKind, names: readonly string[], cascade: boolean): void {
  const dropped = new Set(names);
  for (const name of dropped) {
    for (const dependent of draft.dependents(name)) {
      if (!cascade && !dropped.has(dependent)) throw stillNeeded(`${kind} ${quoted(name)}`, dependent);
      dropped.add(dependent);
    }
  }
  for (const name of dropped) draft.apply({ kind: 'drop', name });
}

/** A table's columns are also read under the names of its partitions. */
export function namesOfRows({ name, partitioning }: Design): Set<string> {
  return new Set([name, ...(partitioning ? layoutOf(partitioning).byName.keys() : [])]);
}

/** The views that read any of these relations. The draft assumes that they stay the same. */
function readersOf(draft: Draft, names: ReadonlySet<string>): View[] {
  const reads = ({ sources }: View) => sources.some(({ name }) => names.has(name));
  draft.assumeSame(({ views }) => [...views.values()].filter(reads));
  return [...draft.snapshot.views.values()].filter(reads);
}

export function viewsNeeding(
  draft: Draft,
  table: Design,
  needs: (source: ViewSource) => boolean | undefined,
): string[] {
  const names = namesOfRows(table);
  return readersOf(draft, names)
    .filter(({ sources }) => sources.some((source) => names.has(source.name) && needs(source)))
    .map(({ name }) => name);
}

/** Drops the views that need a part of a table, or without `cascade` refuses to. */
export function dropViewsOf(draft: Draft, what: string, views: readonly string[], cascade: boolean): void {
  if (views.length > 0 && !cascade) throw stillNeeded(what, views[0]);
  dropRelations(draft, 'view', views, true);
}

/** Tells the views that read these relations of a change in them. */
export function updateSources(
  draft: Draft,
  names: ReadonlySet<string>,
  change: (source: ViewSource) => ViewSource,
): void {
  for (const view of readersOf(draft, names)) {
    const sources = view.sources.map((source) => (names.has(source.name) ? change(source) : source));
    draft.apply({ kind: 'view', view: { ...view, sources } });
  }
}

/** Undefined for a column that is newer than the view. */
export function sourceColumn({ columns }: ViewSource, position: number) {
  return columns.filter(({ dropped }) => !dropped).at(position);
}

import type { CreateMaterializedView, Refresh } from '../../sql/definitions/bind-view.js';
import { requireTable } from '../../storage/snapshot.js';
import { rowCount } from '../../storage/table.js';
import { isFree } from '../definitions/names.js';
import { checkRelation, type Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { maintainViews } from './maintain-views.js';

/** Returns the number of its rows. */
export async function createMaterializedView(
  environment: WriteEnvironment,
  draft: Draft,
  { view, ifNotExists }: CreateMaterializedView,
): Promise<number> {
  if (!isFree(draft, view.name, ifNotExists)) return 0;
  checkRelation(view.name, view.columns);
  draft.apply({ kind: 'view', view });
  await maintainViews(environment, draft);
  return rowCount(requireTable(draft.snapshot, view.name));
}

/** A view is always current, so this finds a difference only where a release has changed what a function gives. */
export function refresh(draft: Draft, { view }: Refresh): void {
  draft.view(view.name);
  draft.apply({ kind: 'view', view: { ...view, materialized: { id: view.materialized.id } } });
}

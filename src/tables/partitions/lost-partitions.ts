import type { Table } from '../../storage/table.js';
import { quoted } from '../../types/errors.js';
import { dropViewsOf, namesOfRows, viewsNeeding } from '../definitions/dependents.js';
import type { Draft } from '../draft.js';

/** Refuses, or with `cascade` drops, the views that read a partition which `before` had and the draft has no more. */
export function dropViewsOnLost(draft: Draft, before: Table, cascade: boolean): void {
  const after = draft.snapshot.tables.get(before.name);
  const kept = after ? namesOfRows(after) : new Set();
  const views = viewsNeeding(draft, before, ({ name }) => !kept.has(name));
  dropViewsOf(draft, `a partition of ${quoted(before.name)}`, views, cascade);
}

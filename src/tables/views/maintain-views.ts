import { type Change, isVisible } from '../../storage/changes.js';
import { findTable, requireTable, type Snapshot } from '../../storage/snapshot.js';
import type { Table } from '../../storage/table.js';
import type { MaterializedView } from '../../storage/view.js';
import { DogearError, quoted } from '../../types/errors.js';
import { affectedViews, type Touched } from '../../views/affected-views.js';
import { programOf } from '../../views/view-program.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { StageUpdate } from './update-stage.js';
import { addIndexes, dropUnused, layOut, wholeTable } from './view-storage.js';

/** For each draft, its snapshot and its number of changes when its views were last current. */
const lastCurrent = new WeakMap<Draft, { readonly snapshot: Snapshot; readonly changes: number }>();

function touchedBy(changes: readonly Change[], snapshots: readonly Snapshot[]): Touched {
  const names = changes.flatMap((change) => {
    if (change.kind === 'sync') return [];
    if (change.kind === 'view') return change.view.name;
    return change.kind === 'create' ? change.definition.name : change.name;
  });
  const tables = names.flatMap((name) => snapshots.flatMap(({ tables }) => tables.get(name)?.id ?? []));
  return { views: new Set(names), tables: new Set(tables) };
}

/** The changes since the draft's views were last current that can matter to them. */
function unseenChanges(draft: Draft): Change[] {
  const changes = draft.changes.slice(lastCurrent.get(draft)?.changes);
  return changes.filter((change) =>
    change.kind === 'rows' ? isVisible(change) : change.kind !== 'count' && change.kind !== 'sync',
  );
}

export function viewsAreCurrent(draft: Draft): boolean {
  return unseenChanges(draft).length === 0;
}

function inView(view: MaterializedView, error: unknown): unknown {
  if (!(error instanceof DogearError) || !['sql_error', 'limit_exceeded'].includes(error.code)) return error;
  const message = `materialized view ${quoted(view.name)}: ${error.message}`;
  return new DogearError(error.code, message, { ...error.details, position: undefined });
}

/** `earlier` gives the tables as they were when the view was last current. */
async function updateView(
  environment: WriteEnvironment,
  draft: Draft,
  view: MaterializedView,
  earlier: (name: string) => Table | undefined,
): Promise<void> {
  try {
    const program = programOf(view, draft.snapshot);
    const isLaidOut = program.layout === view.materialized.layout;
    const isComparable = (name: string) => earlier(name)?.columns === requireTable(draft.snapshot, name).columns;
    const follows = isLaidOut && program.tables.every(isComparable);
    if (!isLaidOut) layOut(draft, view, program);
    for (const name of [...program.tables, view.name]) draft.read(wholeTable(draft.snapshot, name));
    await addIndexes(environment, draft, program);
    for (const stage of program.stages)
      await new StageUpdate(
        environment,
        draft,
        stage,
        follows ? (earlier as (name: string) => Table) : undefined,
      ).run();
  } catch (error) {
    throw inView(view, error);
  }
}

/** Adds to a draft the changes that keep the materialized views equal to their queries. */
export async function maintainViews(environment: WriteEnvironment, draft: Draft): Promise<void> {
  const changes = unseenChanges(draft);
  if (changes.length === 0) return;
  const [before, after] = [lastCurrent.get(draft)?.snapshot ?? draft.base, draft.snapshot];
  const touched = touchedBy(changes, [before, after]);
  draft.assumeSame((snapshot) => affectedViews(snapshot, touched));

  // Without a change of rows, only partitions can have other rows than before.
  const keepsRows = changes.every(({ kind }) => kind !== 'rows' && kind !== 'create' && kind !== 'drop');
  const earlier = (name: string) => (keepsRows ? after.tables.get(name) : undefined) ?? findTable(before, name);
  for (const view of affectedViews(after, touched)) await updateView(environment, draft, view, earlier);
  if (changes.some(({ kind }) => kind === 'drop' || kind === 'view')) dropUnused(draft);
  lastCurrent.set(draft, { snapshot: draft.snapshot, changes: draft.steps.length });
}

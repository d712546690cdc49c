import { requireTable, type Snapshot } from '../storage/snapshot.js';
import { isMaterialized, type MaterializedView } from '../storage/view.js';
import { quoted, sqlError } from '../types/errors.js';

/** Views by name, and tables by id, which their partitions share. */
export interface Touched {
  readonly views: ReadonlySet<string>;
  readonly tables: ReadonlySet<string>;
}

/** The materialized views that are touched or read what is, each after all that it reads. */
export function affectedViews(snapshot: Snapshot, touched: Touched): MaterializedView[] {
  const affected: MaterializedView[] = [];
  const known = new Map<string, boolean | 'visiting'>();
  const isAffected = (name: string): boolean => {
    const view = snapshot.views.get(name);
    if (!view) return touched.tables.has(requireTable(snapshot, name).id);
    const answer = known.get(name);
    if (answer === 'visiting') throw sqlError('invalid_object_definition', `view ${quoted(name)} reads itself`);
    if (answer !== undefined) return answer;
    known.set(name, 'visiting');
    const found = view.sources.map((source) => isAffected(source.name)).includes(true) || touched.views.has(name);
    known.set(name, found);
    if (found && isMaterialized(view)) affected.push(view);
    return found;
  };
  for (const view of snapshot.views.values()) if (isMaterialized(view)) isAffected(view.name);
  return affected;
}

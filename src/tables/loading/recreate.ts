import { TYPES } from '../../types/sql-type.js';
import { releaseKeys, withIndex } from '../definitions/keys.js';
import type { Design } from '../definitions/names.js';
import { checkKeepsViews } from '../definitions/views.js';
import type { Draft } from '../draft.js';
import { primaryKeyOf } from './target-table.js';

// What a table keeps when a changed file makes it anew.

/** The design with the indexes that were made by hand. `dropped` names those whose columns are gone. */
export function withEarlierIndexes(draft: Draft, fromFile: Design): { design: Design; dropped: string[] } {
  const earlier = draft.table(fromFile.name);
  const dropped: string[] = [];
  let design = fromFile;
  if (!earlier) return { design, dropped };
  const canIndex = (wanted: string) =>
    fromFile.columns.some(({ name, type }) => name === wanted && !TYPES[type.name].incomparable);
  for (const { id, name, keys: positions, unique, constraint, forViews } of earlier.indexes) {
    if (constraint ?? forViews) continue;
    const keys = positions.map(({ column, ...direction }) => ({ name: earlier.columns[column].name, ...direction }));
    if (keys.every((key) => canIndex(key.name)))
      design = withIndex(draft, design, { kind: 'index', name, keys, unique }, id);
    else dropped.push(name);
  }
  const cluster = earlier.indexes.find(({ id }) => id === earlier.clusteredBy);
  const clusteredBy = cluster && design.indexes.find(({ name }) => name === cluster.name)?.id;
  return { design: { ...design, clusteredBy }, dropped };
}

/** Refuses a design that lacks the columns or the primary key on which a view relies. */
export function checkCanRecreate(draft: Draft, design: Design): void {
  checkKeepsViews(draft, design.name, design.columns);
  const earlier = draft.table(design.name);
  if (earlier && String(primaryKeyOf(earlier)) !== String(primaryKeyOf(design)))
    releaseKeys(draft, earlier, earlier.indexes, false);
}

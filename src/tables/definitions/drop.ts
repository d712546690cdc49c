import type { Drop } from '../../sql/definitions/bind-drop.js';
import { definitionOf } from '../../storage/table.js';
import { quoted, sqlError } from '../../types/errors.js';
import type { Draft } from '../draft.js';
import { dropRelations } from './dependents.js';
import { withoutIndexes } from './keys.js';
import { kindOf, ownerOf, wrongKind } from './names.js';

const KINDS = {
  'DROP TABLE': 'table',
  'DROP VIEW': 'view',
  'DROP MATERIALIZED VIEW': 'materialized view',
  'DROP INDEX': 'index',
} as const;

function dropIndex(draft: Draft, name: string): void {
  const table = ownerOf(draft, name);
  if (!table) return;
  if (table.indexes.some((index) => index.name === name && index.constraint)) {
    const message = `cannot drop index ${quoted(name)} because a constraint on table ${quoted(table.name)} requires it`;
    throw sqlError('dependent_objects_still_exist', message, { hint: 'Use ALTER TABLE ... DROP CONSTRAINT.' });
  }
  if (table.indexes.some((index) => index.name === name && index.forViews)) {
    const message = `cannot drop index ${quoted(name)} because a materialized view requires it`;
    throw sqlError('dependent_objects_still_exist', message);
  }
  const definition = withoutIndexes(definitionOf(table), (index) => index.name === name);
  draft.apply({ kind: 'alter', name: table.name, definition });
}

export function drop(draft: Draft, { command, names, ifExists, cascade }: Drop): void {
  const kind = KINDS[command];
  const existing = names.filter((name) => {
    const found = kindOf(draft, name);
    if (found && found !== kind)
      throw wrongKind(
        name,
        kind,
        found === 'sequence' ? undefined : `Use DROP ${found === 'partition' ? 'TABLE' : found.toUpperCase()}.`,
      );
    if (found ?? ifExists) return found;
    throw sqlError(kind === 'index' ? 'undefined_object' : 'undefined_table', `${kind} ${quoted(name)} does not exist`);
  });
  if (kind === 'index') for (const name of existing) dropIndex(draft, name);
  else dropRelations(draft, kind, existing, cascade);
}

import type { Cluster } from '../../sql/definitions/bind-alter.js';
import { definitionOf, type TableDefinition } from '../../storage/table.js';
import { quoted, sqlError } from '../../types/errors.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { rewriteSegments } from '../upkeep/rewrite-segments.js';
import { kindOf } from './names.js';
import { tableToChange } from './redefine.js';

export function clusteredOn(draft: Draft, table: TableDefinition, name: string): TableDefinition {
  const index = table.indexes.find((each) => each.name === name);
  if (index) return { ...table, clusteredBy: index.id };
  const condition = kindOf(draft, name) ? 'wrong_object_type' : 'undefined_object';
  throw sqlError(condition, `table ${quoted(table.name)} has no index ${quoted(name)}`);
}

function clusteredTables(draft: Draft): string[] {
  return [...draft.snapshot.tables.values()].filter(({ clusteredBy }) => clusteredBy).map(({ name }) => name);
}

export async function cluster(
  environment: WriteEnvironment,
  draft: Draft,
  { table: named, index }: Cluster,
): Promise<void> {
  for (const name of named === undefined ? clusteredTables(draft) : [named]) {
    const table = definitionOf(tableToChange(draft, name));
    if (index !== undefined) draft.apply({ kind: 'alter', name, definition: clusteredOn(draft, table, index) });
    else if (table.clusteredBy === undefined)
      throw sqlError('undefined_object', `there is no previously clustered index for table ${quoted(name)}`);
    await rewriteSegments(environment, draft, name);
  }
}

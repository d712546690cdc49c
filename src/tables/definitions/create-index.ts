import type { CreateIndex } from '../../sql/definitions/bind-index.js';
import { requireTable } from '../../storage/snapshot.js';
import { definitionOf, type Table, type TableDefinition } from '../../storage/table.js';
import { buildKeyFiles } from '../build-key-files.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { withIndex } from './keys.js';
import { kindOf, wrongKind } from './names.js';

/** The table that a statement changes. The draft assumes that nothing else writes to it meanwhile. */
export function tableToChange(draft: Draft, name: string): Table {
  if ((kindOf(draft, name) ?? 'table') !== 'table') throw wrongKind(name, 'table');
  return draft.table(name, 'rows') ?? requireTable(draft.snapshot, name);
}

/** Gives a table a definition with the same columns, and builds and checks the indexes that are new in it. */
export async function redefine(
  environment: WriteEnvironment,
  draft: Draft,
  definition: TableDefinition,
): Promise<void> {
  const { name } = definition;
  const known = new Set(requireTable(draft.snapshot, name).indexes.map(({ id }) => id));
  draft.apply({ kind: 'alter', name, definition });
  for (const index of definition.indexes.filter(({ id }) => !known.has(id))) {
    const segments = await buildKeyFiles(environment, draft, requireTable(draft.snapshot, name), index);
    draft.apply({ kind: 'alter', name, definition, segments });
  }
}

export async function createIndex(environment: WriteEnvironment, draft: Draft, wanted: CreateIndex): Promise<void> {
  const { index, ifNotExists } = wanted;
  const table = definitionOf(tableToChange(draft, wanted.table));
  if (ifNotExists && index.name !== undefined && kindOf(draft, index.name)) return;
  await redefine(environment, draft, withIndex(draft, table, index));
}

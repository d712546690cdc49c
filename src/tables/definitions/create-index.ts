import type { CreateIndex } from '../../sql/definitions/bind-index.js';
import { definitionOf } from '../../storage/table.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { withIndex } from './keys.js';
import { kindOf } from './names.js';
import { redefine, tableToChange } from './redefine.js';

export async function createIndex(environment: WriteEnvironment, draft: Draft, wanted: CreateIndex): Promise<void> {
  const { index, ifNotExists } = wanted;
  const isView = kindOf(draft, wanted.table) === 'materialized view';
  const table = definitionOf(
    (isView ? draft.table(wanted.table, 'rows') : undefined) ?? tableToChange(draft, wanted.table),
  );
  if (ifNotExists && index.name !== undefined && kindOf(draft, index.name)) return;
  await redefine(environment, draft, withIndex(draft, table, index));
}

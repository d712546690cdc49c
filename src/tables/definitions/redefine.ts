import { type Expression, isNull, not } from '../../expressions/expression.js';
import { reference } from '../../plan/attribute.js';
import { filtered, type Query } from '../../plan/logical.js';
import { presentCircumstances } from '../../sql/binding.js';
import { bindCheck } from '../../sql/definitions/stored-expressions.js';
import { scanOf } from '../../sql/from/bind-relation.js';
import { requireTable } from '../../storage/snapshot.js';
import type { Table, TableDefinition } from '../../storage/table.js';
import { quoted, sqlError } from '../../types/errors.js';
import { buildKeyFiles } from '../build-key-files.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { checkUnique } from '../keys/check-keys.js';
import { queryRows } from '../query-rows.js';
import { kindOf, wrongKind } from './names.js';

/** The table that a statement changes. The draft assumes that nothing else writes to it meanwhile. */
export function tableToChange(draft: Draft, name: string): Table {
  const kind = kindOf(draft, name) ?? 'table';
  if (kind !== 'table')
    throw wrongKind(name, 'table', kind === 'partition' ? 'Change the table that it is a partition of.' : undefined);
  return draft.table(name, 'rows') ?? requireTable(draft.snapshot, name);
}

async function hasRow(environment: WriteEnvironment, draft: Draft, table: Table, where: (scan: Query) => Expression) {
  const scan = scanOf(table);
  const plan = { kind: 'limit', input: filtered(scan.plan, [where(scan)]), offset: 0, count: 1 } as const;
  for await (const rows of queryRows(environment, draft, { plan, columns: [] })) if (rows.length > 0) return true;
  return false;
}

/** Gives a table a definition with the same columns. What is new in it is built, and checked against the live rows. */
export async function redefine(
  environment: WriteEnvironment,
  draft: Draft,
  definition: TableDefinition,
): Promise<void> {
  const { name, columns, checks = [] } = definition;
  const table = requireTable(draft.snapshot, name);
  for (const [at, column] of columns.entries()) {
    if (!column.notNull || table.columns[at].notNull) continue;
    if (await hasRow(environment, draft, table, (scan) => isNull(reference(scan.columns[at]))))
      throw sqlError(
        'not_null_violation',
        `column ${quoted(column.name)} of relation ${quoted(name)} contains null values`,
      );
  }
  const moment = { circumstances: presentCircumstances() };
  for (const check of checks.filter((each) => !table.checks?.includes(each))) {
    if (await hasRow(environment, draft, table, (scan) => not(bindCheck(moment, table, check.sql, scan.columns))))
      throw sqlError(
        'check_violation',
        `check constraint ${quoted(check.name)} of relation ${quoted(name)} is violated by some row`,
      );
  }
  // A segment has a key file for each index of its table, so the new ones join one at a time.
  const isNew = ({ id }: { id: string }) => !table.indexes.some((index) => index.id === id);
  const indexes = definition.indexes.filter((index) => !isNew(index));
  for (const index of definition.indexes.filter(isNew)) {
    const segments = await buildKeyFiles(environment, draft, table, index);
    indexes.push(index);
    draft.apply({ kind: 'alter', name, definition: { ...definition, indexes: [...indexes] }, segments });
    if (index.unique) await checkUnique(environment, draft, requireTable(draft.snapshot, name), index);
  }
  if (!definition.indexes.some(isNew)) draft.apply({ kind: 'alter', name, definition });
}

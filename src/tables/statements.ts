import { createHash } from 'node:crypto';
import { Binding, type Parameter, presentCircumstances, type Reads } from '../sql/binding.js';
import { loneVacuum } from '../sql/statements/bind-vacuum.js';
import { parseStatements, type Statement } from '../sql/parse.js';
import { bindWrite, type Write } from '../sql/statements/bind-write.js';
import { requireTable } from '../storage/snapshot.js';
import { sqlError } from '../types/errors.js';
import { runRowChange } from './change-rows.js';
import type { Committed } from './committer.js';
import { readersOf } from './commits/reads.js';
import { restartCounters } from './counters.js';
import { runDefinition } from './definitions.js';
import type { Draft } from './draft.js';
import type { WriteEnvironment } from './environment.js';
import { PendingChanges } from './pending-changes.js';
import { ReturnedRows, type RowOptions, type StatementResult } from './statement-results.js';
import { checkNotFollowed } from './sync/guard.js';
import { vacuum } from './upkeep/vacuum.js';
import { maintainViews, viewsAreCurrent } from './views/maintain-views.js';

async function execute(
  environment: WriteEnvironment,
  draft: Draft,
  write: Write,
  returned: ReturnedRows,
): Promise<Omit<StatementResult, 'command'>> {
  switch (write.command) {
    case 'INSERT':
    case 'UPDATE':
    case 'DELETE':
      checkNotFollowed(write.table);
      if (write.returning) return returned.of(write.returning, (add) => runRowChange(environment, draft, write, add));
      return { row_count: await runRowChange(environment, draft, write) };
    case 'TRUNCATE TABLE':
      for (const table of write.tables) {
        draft.table(table.name);
        const pending = new PendingChanges(environment, draft, table);
        pending.deleteAll();
        await pending.apply();
        if (write.restartsIdentity) restartCounters(draft, table);
      }
      return { row_count: 0 };
    default:
      return { row_count: await runDefinition(environment, draft, write) };
  }
}

function assumeUnchanged({ runtime }: WriteEnvironment, draft: Draft, write: Write, { names, catalog }: Reads): void {
  const tables = [...names]
    .filter((name) => draft.view(name)?.materialized ?? !draft.view(name))
    .map((name) => requireTable(draft.snapshot, name));
  for (const { name } of tables) draft.table(name);
  if (write.command === 'CREATE VIEW') return;
  if (catalog) draft.assumeSameCatalog();
  const change = 'effects' in write ? write : undefined;
  if (change && (change.effects.deleted !== undefined || change.effects.conflicts)) tables.push(change.table);
  const readerOf = change && readersOf(runtime, change.query.plan);
  for (const table of new Set(tables)) draft.read(table, readerOf?.(table));
}

/** Materialized views catch up at the end of a write, unless a statement reads one before that. */
async function bindOnCurrentViews(
  environment: WriteEnvironment,
  draft: Draft,
  binding: Binding,
  statement: Statement,
): Promise<Write> {
  binding.snapshot = draft.snapshot;
  const write = bindWrite(binding, statement);
  if (viewsAreCurrent(draft) || !binding.storedReads.some(({ table }) => table?.keptFor)) return write;
  await maintainViews(environment, draft);
  return bindOnCurrentViews(environment, draft, binding, statement);
}

/** Runs the statements of an SQL text as one commit. Each sees the changes of those before it. */
export function runStatements(
  environment: WriteEnvironment,
  sql: string,
  parameters: readonly Parameter[],
  { idempotencyKey, ...rowOptions }: RowOptions & { readonly idempotencyKey?: string } = {},
): Promise<Committed<{ results: StatementResult[] }>> {
  const statements = parseStatements(sql);
  if (statements.length === 0) throw sqlError('syntax_error', 'there is no statement');
  const upkeep = loneVacuum(statements);
  if (upkeep) return vacuum(environment, upkeep);
  const fingerprint = () =>
    createHash('sha256')
      .update(JSON.stringify([sql, parameters, rowOptions]))
      .digest('base64');
  return environment.committer.write(
    async (draft) => {
      const binding = new Binding(draft.snapshot, sql, parameters, presentCircumstances());
      const returned = new ReturnedRows(rowOptions);
      const results: StatementResult[] = [];
      for (const statement of statements) {
        const write = await bindOnCurrentViews(environment, draft, binding, statement);
        assumeUnchanged(environment, draft, write, binding.reads);
        results.push({ command: write.command, ...(await execute(environment, draft, write, returned)) });
      }
      binding.checkParametersUsed();
      return { results };
    },
    idempotencyKey === undefined ? undefined : { key: idempotencyKey, fingerprint: fingerprint() },
    { isRepeatable: true },
  );
}

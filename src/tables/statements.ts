import { createHash } from 'node:crypto';
import { Binding, type Parameter, presentCircumstances, type Reads } from '../sql/binding.js';
import { parseStatements } from '../sql/parse.js';
import { bindWrite, type Write } from '../sql/statements/bind-write.js';
import { sqlError } from '../types/errors.js';
import { runRowChange } from './change-rows.js';
import type { Committed } from './committer.js';
import { restartCounters } from './counters.js';
import { runDefinition } from './definitions.js';
import type { Draft } from './draft.js';
import type { WriteEnvironment } from './environment.js';
import { PendingChanges } from './pending-changes.js';
import { ReturnedRows, type RowOptions, type StatementResult } from './statement-results.js';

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
      if (write.effects.deleted !== undefined || write.effects.conflicts) draft.table(write.table.name, 'rows');
      if (write.returning) return returned.of(write.returning, (add) => runRowChange(environment, draft, write, add));
      return { row_count: await runRowChange(environment, draft, write) };
    case 'TRUNCATE TABLE':
      for (const table of write.tables) {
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

/** These come from the binder, because a plan can rely on a table's statistics without scanning it. */
function assumeUnchanged(draft: Draft, { names, catalog }: Reads, depends: 'identity' | 'rows'): void {
  for (const name of names) if (!draft.view(name)) draft.table(name, depends);
  if (catalog && depends === 'rows') draft.assumeSameCatalog();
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
        binding.snapshot = draft.snapshot;
        const write = bindWrite(binding, statement);
        assumeUnchanged(draft, binding.reads, write.command === 'CREATE VIEW' ? 'identity' : 'rows');
        results.push({ command: write.command, ...(await execute(environment, draft, write, returned)) });
      }
      binding.checkParametersUsed();
      return { results };
    },
    idempotencyKey === undefined ? undefined : { key: idempotencyKey, fingerprint: fingerprint() },
  );
}

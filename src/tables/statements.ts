import { createHash } from 'node:crypto';
import type { Query } from '../plan/logical.js';
import { Binding, type Parameter, presentCircumstances, type Reads } from '../sql/binding.js';
import { parseStatements } from '../sql/parse.js';
import { bindWrite, type Write } from '../sql/statements/bind-write.js';
import type { Table } from '../storage/table.js';
import { sqlError } from '../types/errors.js';
import type { Committed } from './committer.js';
import { createView, drop, isFree } from './definitions.js';
import type { Draft } from './draft.js';
import type { WriteEnvironment } from './environment.js';
import { PendingChanges } from './pending-changes.js';
import { queryRows } from './query-rows.js';

export interface StatementResult {
  readonly command: Write['command'];
  readonly row_count: number;
}

/** Inserts the rows of a query whose columns are those of the table. Returns how many there were. */
async function insertRows(environment: WriteEnvironment, draft: Draft, table: Table, query: Query): Promise<number> {
  const pending = new PendingChanges(environment, draft, table);
  for await (const rows of queryRows(environment, draft, query)) await pending.insert(rows);
  return pending.apply();
}

/** Returns the number of rows written. */
async function execute(environment: WriteEnvironment, draft: Draft, write: Write): Promise<number> {
  switch (write.command) {
    case 'CREATE TABLE':
    case 'CREATE TABLE AS': {
      if (!isFree(draft, write.name, write.ifNotExists)) return 0;
      const table = draft.create({ name: write.name, columns: write.columns, indexes: [] });
      return write.query ? insertRows(environment, draft, table, write.query) : 0;
    }
    case 'CREATE VIEW':
      createView(draft, write.view, write.orReplace);
      return 0;
    case 'DROP TABLE':
    case 'DROP VIEW':
      drop(draft, write);
      return 0;
    case 'INSERT':
      draft.table(write.table.name);
      return insertRows(environment, draft, write.table, write.query);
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
  idempotencyKey?: string,
): Promise<Committed<{ results: StatementResult[] }>> {
  const statements = parseStatements(sql);
  if (statements.length === 0) throw sqlError('syntax_error', 'there is no statement');
  const fingerprint = () =>
    createHash('sha256')
      .update(JSON.stringify([sql, parameters]))
      .digest('base64');
  return environment.committer.write(
    async (draft) => {
      const binding = new Binding(draft.snapshot, sql, parameters, presentCircumstances());
      const results: StatementResult[] = [];
      for (const statement of statements) {
        binding.snapshot = draft.snapshot;
        const write = bindWrite(binding, statement);
        assumeUnchanged(draft, binding.reads, write.command === 'CREATE VIEW' ? 'identity' : 'rows');
        results.push({ command: write.command, row_count: await execute(environment, draft, write) });
      }
      binding.checkParametersUsed();
      return { results };
    },
    idempotencyKey === undefined ? undefined : { key: idempotencyKey, fingerprint: fingerprint() },
  );
}

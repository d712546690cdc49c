import { createHash, randomUUID } from 'node:crypto';
import { RowBuffer } from '../operators/sinks/sink.js';
import { Spills } from '../operators/spills/spills.js';
import { planQuery } from '../optimizer/optimize.js';
import type { Query } from '../plan/logical.js';
import { Deadline } from '../runtime/deadline.js';
import { Execution } from '../runtime/execution.js';
import { Binding, type Parameter, presentCircumstances, type Reads } from '../sql/binding.js';
import { parseStatements } from '../sql/parse.js';
import { bindWrite, type Write } from '../sql/statements/bind-write.js';
import { rowCount, type Segment, type Table } from '../storage/table.js';
import { DogearError, sqlError } from '../types/errors.js';
import { type Batch, sliceBatch } from '../vector/batch.js';
import type { Committed } from './committer.js';
import { createView, drop, isFree } from './definitions.js';
import { checkRelation, type Draft, notNullViolation } from './draft.js';
import { SEGMENT_BYTES, type WriteEnvironment } from './environment.js';
import { STAGING_FOLDER } from './staged-file.js';

export interface StatementResult {
  readonly command: Write['command'];
  readonly row_count: number;
}

/** The rows of an execution, in pieces the size of a segment. */
async function* segmentsOf(execution: Execution, { segmentRows, mustStop }: WriteEnvironment): AsyncGenerator<Batch> {
  const deadline = new Deadline(Infinity, mustStop);
  const pull = async () => {
    const step = await execution.pull(deadline);
    if (step.kind === 'paused') throw new DogearError('too_busy', 'the write was given up; nothing was written');
    return step;
  };
  for (let step = await pull(); step.kind === 'batch';) {
    const buffer = new RowBuffer(SEGMENT_BYTES, (rows) => rows);
    for (let room = segmentRows; step.kind === 'batch' && room > 0 && !buffer.isFull; step = await pull()) {
      const taken = buffer.add(sliceBatch(step, 0, room));
      execution.root.take(taken);
      room -= taken;
    }
    yield buffer.finish();
  }
}

/** Runs a query whose columns are those of the table. */
async function writeRows(
  environment: WriteEnvironment,
  draft: Draft,
  table: Pick<Table, 'name' | 'columns'>,
  query: Query,
): Promise<Segment[]> {
  const plan = planQuery(query, environment.budgets);
  // Worker threads see only committed snapshots.
  const runtime = draft.changes.length === 0 ? environment.runtime : { ...environment.runtime, scheduler: undefined };
  const spills = new Spills(runtime.blobs, `${STAGING_FOLDER}/${randomUUID()}`);
  const execution = new Execution(runtime, { plan, snapshot: draft.snapshot, spills });
  const segments: Segment[] = [];
  try {
    for await (const rows of segmentsOf(execution, environment)) {
      const violated = table.columns.find(({ notNull }, at) => notNull && rows.columns[at].nulls?.includes(1));
      if (violated) throw notNullViolation(table.name, violated.name);
      segments.push(await draft.writeSegment(table.columns, rows));
    }
  } finally {
    execution.close();
    if (spills.touchedStore) await runtime.blobs.delete(spills.folder);
  }
  return segments;
}

/** Returns the segments written. */
async function execute(environment: WriteEnvironment, draft: Draft, write: Write): Promise<Segment[]> {
  switch (write.command) {
    case 'CREATE TABLE':
    case 'CREATE TABLE AS': {
      if (!isFree(draft, write.name, write.ifNotExists)) return [];
      checkRelation(write.name, write.columns);
      const segments = write.query ? await writeRows(environment, draft, write, write.query) : [];
      draft.create(write.name, write.columns, segments);
      return segments;
    }
    case 'CREATE VIEW':
      createView(draft, write.view, write.orReplace);
      return [];
    case 'DROP TABLE':
    case 'DROP VIEW':
      drop(draft, write);
      return [];
    case 'INSERT': {
      const { table, query } = write;
      draft.table(table.name);
      const segments = await writeRows(environment, draft, table, query);
      if (segments.length > 0) draft.apply({ kind: 'append', name: table.name, segments });
      return segments;
    }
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
        const segments = await execute(environment, draft, write);
        results.push({ command: write.command, row_count: rowCount({ segments }) });
      }
      binding.checkParametersUsed();
      return { results };
    },
    idempotencyKey === undefined ? undefined : { key: idempotencyKey, fingerprint: fingerprint() },
  );
}

import { createHash, randomUUID } from 'node:crypto';
import { RowBuffer } from '../operators/sinks/sink.js';
import { Spills } from '../operators/spills/spills.js';
import { planQuery } from '../optimizer/optimize.js';
import type { PlanNode } from '../plan/physical.js';
import { Deadline } from '../runtime/deadline.js';
import { Execution } from '../runtime/execution.js';
import { bindWrite, type Write } from '../sql/bind-write.js';
import { Binding, type Parameter, presentCircumstances } from '../sql/binding.js';
import { parseSql } from '../sql/parse.js';
import type { Segment } from '../storage/table.js';
import { DogearError, quoted, sqlError } from '../types/errors.js';
import { type Batch, sliceBatch } from '../vector/batch.js';
import type { Committed } from './committer.js';
import { type Draft, notNullViolation } from './draft.js';
import { SEGMENT_BYTES, type WriteEnvironment } from './environment.js';
import { STAGING_FOLDER } from './staged-file.js';

export interface StatementResult {
  readonly command: Write['command'];
  readonly row_count: number;
}

function scannedTables(node: PlanNode): string[] {
  return node.kind === 'Scan' ? [node.table] : node.inputs.flatMap(scannedTables);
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

async function insert(
  environment: WriteEnvironment,
  draft: Draft,
  { table, query }: Extract<Write, { command: 'INSERT' }>,
) {
  const plan = planQuery(query, environment.budgets);
  draft.table(table.name);
  for (const name of scannedTables(plan.root)) draft.table(name, 'rows');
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
  if (segments.length > 0) draft.apply({ kind: 'append', name: table.name, segments });
  return execution.root.rows;
}

/** Returns the rows written. */
async function execute(environment: WriteEnvironment, draft: Draft, write: Write): Promise<number> {
  switch (write.command) {
    case 'CREATE TABLE':
      if (!draft.table(write.name)) draft.create(write.name, write.columns);
      else if (!write.ifNotExists) throw sqlError('duplicate_table', `relation ${quoted(write.name)} already exists`);
      return 0;
    case 'DROP TABLE':
      for (const name of new Set(write.names)) {
        if (draft.table(name)) draft.apply({ kind: 'drop', name });
        else if (!write.ifExists) throw sqlError('undefined_table', `table ${quoted(name)} does not exist`);
      }
      return 0;
    case 'INSERT':
      return insert(environment, draft, write);
  }
}

/** Runs the statements of an SQL text as one commit. Each sees the changes of those before it. */
export function runStatements(
  environment: WriteEnvironment,
  sql: string,
  parameters: readonly Parameter[],
  idempotencyKey?: string,
): Promise<Committed<{ results: StatementResult[] }>> {
  const statements = parseSql(sql);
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
        results.push({ command: write.command, row_count: await execute(environment, draft, write) });
      }
      binding.checkParametersUsed();
      return { results };
    },
    idempotencyKey === undefined ? undefined : { key: idempotencyKey, fingerprint: fingerprint() },
  );
}

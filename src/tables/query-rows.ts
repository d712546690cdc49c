import { randomUUID } from 'node:crypto';
import { Spills } from '../operators/spills/spills.js';
import { planQuery, type Rule } from '../optimizer/optimize.js';
import type { Logical, Query } from '../plan/logical.js';
import { Deadline } from '../runtime/deadline.js';
import { Execution } from '../runtime/execution.js';
import type { Batch } from '../vector/batch.js';
import type { Draft } from './draft.js';
import { givenUp, STAGING_FOLDER, type WriteEnvironment } from './environment.js';

/** No rule could improve it, and trying them would be much of the cost of a one-row INSERT. */
function isValuesList(plan: Logical): boolean {
  return plan.kind === 'project' ? isValuesList(plan.input) : plan.kind === 'values';
}

/** The rows of a query on the draft's snapshot, as that is when the first is asked for. */
export async function* queryRows(
  environment: Pick<WriteEnvironment, 'runtime' | 'budgets' | 'mustStop'>,
  draft: Pick<Draft, 'snapshot'>,
  query: Query,
  rules?: readonly Rule[],
): AsyncGenerator<Batch> {
  const { runtime, budgets, mustStop } = environment;
  const spills = new Spills(runtime.blobs, `${STAGING_FOLDER}/${randomUUID()}`);
  const plan = planQuery(query, budgets, isValuesList(query.plan) ? [] : rules);
  const execution = new Execution(runtime, { plan, snapshot: draft.snapshot, spills });
  const deadline = new Deadline(Infinity, mustStop);
  try {
    for (;;) {
      const step = await execution.pull(deadline);
      if (step.kind === 'paused') throw givenUp();
      if (step.kind === 'done') return;
      execution.root.take(step.length);
      yield step;
    }
  } finally {
    execution.close();
    if (spills.touchedStore) await runtime.blobs.delete(spills.folder);
  }
}

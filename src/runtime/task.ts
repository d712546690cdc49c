import { Breaker } from '../operators/breaker.js';
import { buildOperators } from '../operators/build.js';
import type { Context, Probe, SpillResult, Task, TaskResult } from '../operators/context.js';
import { Spills } from '../operators/spills/spills.js';
import type { Budgets } from '../plan/budgets.js';
import type { BlobStore } from '../storage/blob-store.js';
import type { Cache } from '../storage/cache.js';
import type { Catalog } from '../storage/catalog.js';
import type { Change } from '../storage/changes.js';
import { applyChanges } from '../storage/snapshot.js';
import { decodeBatch, encodeBatch } from '../vector/batch-codec.js';
import { type Measures, Meter } from './meter.js';
import type { Answer } from './threads.js';

/** What a thread has to work with. */
export interface ThreadResources {
  readonly blobs: BlobStore;
  readonly catalog: Catalog;
  readonly cache: Cache;
}

/** What another thread must be told to rebuild a query's operators. */
export interface QueryReference {
  readonly snapshot: number;
  readonly uncommitted?: readonly Change[];
  readonly budgets: Budgets;
  readonly spillFolder: string;
  readonly heldSpills?: Map<string, Uint8Array>;
  readonly abandoned?: Int32Array;
}

export interface TaskMessage {
  readonly kind: 'task';
  readonly query: QueryReference;
  readonly task: Task;
  readonly isMeasured?: boolean;
}

type TaskOwner = Omit<Context, 'batchRows' | 'taskRows' | 'window' | 'run'>;

/** The context inside a task, where further tasks run on the same thread. */
function taskContext(owner: TaskOwner): Context {
  return {
    ...owner,
    batchRows: owner.budgets.batchRows,
    taskRows: 0,
    window: 1,
    run: (task) => performTask(task, owner),
  };
}

export async function contextFor(query: QueryReference, { blobs, catalog, cache }: ThreadResources): Promise<Context> {
  const spills = new Spills(blobs, query.spillFolder, query.heldSpills);
  const committed = await catalog.at(query.snapshot);
  return taskContext({
    snapshot: query.uncommitted ? applyChanges(committed, query.uncommitted) : committed,
    budgets: query.budgets,
    abandoned: query.abandoned,
    blobs,
    cache,
    spills,
  });
}

/** Runs a task on the calling thread. */
export function performTask(task: Task, owner: TaskOwner): Promise<TaskResult> {
  const perform = (probe?: Probe) => {
    const { operator } = buildOperators(task.node, taskContext({ ...owner, probe }), task.saved);
    if (!(operator instanceof Breaker)) throw new Error(`${task.node.kind} has no tasks`);
    return operator.perform(task.request);
  };
  return owner.probe ? owner.probe.task(task.node, perform) : perform();
}

/** A spill's result, or else a chunk as bytes. */
export type TaskAnswer = Answer<{ readonly spill?: SpillResult; readonly measures?: Measures }>;

/** A worker thread's side of a task. */
export async function answerTask(message: TaskMessage, resources: ThreadResources): Promise<TaskAnswer> {
  const probe = message.isMeasured ? new Meter() : undefined;
  const result = await performTask(message.task, { ...(await contextFor(message.query, resources)), probe });
  const measures = probe?.measures;
  return result.kind === 'batch'
    ? { value: { measures }, bytes: encodeBatch(result) }
    : { value: { spill: result, measures } };
}

export function resultOf({ value, bytes }: TaskAnswer): TaskResult {
  return value.spill ?? decodeBatch(bytes as Uint8Array);
}

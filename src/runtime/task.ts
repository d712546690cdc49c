import { Breaker } from '../operators/breaker.js';
import { buildOperators } from '../operators/build.js';
import type { Context, Task, TaskResult } from '../operators/context.js';
import { Spills } from '../operators/spills/spills.js';
import type { Budgets } from '../plan/budgets.js';
import type { BlobStore } from '../storage/blob-store.js';
import type { Cache } from '../storage/cache.js';
import type { Catalog } from '../storage/catalog.js';
import { DogearError, type ErrorCode, type ErrorDetails } from '../types/errors.js';
import { decodeBatch, encodeBatch } from '../vector/batch-codec.js';

/** Runs a task on the calling thread. */
export function performTask(task: Task, owner: Omit<Context, 'batchRows' | 'window' | 'run'>): Promise<TaskResult> {
  const context: Context = {
    ...owner,
    batchRows: owner.budgets.batchRows,
    window: 1,
    run: (inner) => performTask(inner, owner),
  };
  const { operator } = buildOperators(task.node, context, task.saved);
  if (!(operator instanceof Breaker)) throw new Error(`${task.node.kind} has no tasks`);
  return operator.perform(task.request);
}

/** A task with all that another thread needs for it. */
export interface TaskMessage {
  readonly task: Task;
  readonly cursorId: string;
  readonly snapshot: number;
  readonly budgets: Budgets;
  readonly held: Map<string, Uint8Array>;
}

export type TaskReply =
  | Extract<TaskResult, { kind: 'spill' }>
  /** A chunk, encoded. */
  | Uint8Array
  | { readonly kind: 'error'; readonly code: ErrorCode; readonly message: string; readonly details: ErrorDetails };

/** What a thread has to work with. */
export interface ThreadResources {
  readonly blobs: BlobStore;
  readonly catalog: Catalog;
  readonly cache: Cache;
}

/** A worker thread's side of a task. */
export async function answerTask(message: TaskMessage, { blobs, catalog, cache }: ThreadResources): Promise<TaskReply> {
  try {
    const spills = new Spills(blobs, message.cursorId, message.held);
    const snapshot = await catalog.at(message.snapshot);
    const result = await performTask(message.task, { snapshot, budgets: message.budgets, blobs, cache, spills });
    return result.kind === 'batch' ? encodeBatch(result) : result;
  } catch (error) {
    if (!(error instanceof DogearError)) throw error;
    return { kind: 'error', code: error.code, message: error.message, details: error.details };
  }
}

export function resultOf(reply: TaskReply): TaskResult {
  if (reply instanceof Uint8Array) return decodeBatch(reply);
  if (reply.kind === 'error') throw new DogearError(reply.code, reply.message, reply.details);
  return reply;
}

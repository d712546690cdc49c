import type { Budgets } from '../plan/budgets.js';
import type { PlanNode } from '../plan/physical.js';
import type { BlobStore } from '../storage/blob-store.js';
import type { Cache } from '../storage/cache.js';
import type { Snapshot } from '../storage/snapshot.js';
import type { Batch } from '../vector/batch.js';
import type { Spills } from './spills/spills.js';
import type { Step } from './step.js';

/**
 * An operator and all below it, as saved: the rows that its consumer has taken, how many of its next rows were taken
 * already, its state fields, and its inputs.
 */
export type Saved = readonly [rows: number, used: number, state: object, ...inputs: Saved[]];

export type TaskRequest =
  /** Reads some morsels of the breaker's input, or goes on from `resume`, and writes a spill. */
  | {
      readonly kind: 'partial';
      readonly spill: string;
      readonly morsels: readonly [number, number];
      readonly resume: Saved | null;
      /** Its place among the breaker's tasks. */
      readonly task: number;
    }
  /** Merges one piece of a sort's runs into a spill. */
  | { readonly kind: 'merge'; readonly spill: string; readonly piece: number }
  /** Computes one chunk of the breaker's output. */
  | { readonly kind: 'chunk'; readonly chunk: number };

/** Work for a breaker that is rebuilt from `node` and `saved`, on any thread. The result depends on nothing else. */
export interface Task {
  readonly node: PlanNode;
  readonly saved: Saved;
  readonly request: TaskRequest;
  /** Too small to be worth another thread. */
  readonly light: boolean;
}

export interface SpillResult {
  readonly kind: 'spill';
  readonly size: number;
  /** What tasks inside this one have spilled. */
  readonly innerBytes?: number;
  /** The spill itself, if it was too small to write out yet. */
  readonly held: Uint8Array | null;
  /** Whether tasks inside this one have written spills. */
  readonly touchedStore: boolean;
  /** Where the next task starts, if this one ended before its morsels did. */
  readonly resume: Saved | null;
  /** The rows that each operator below the breaker gave, in pre-order. */
  readonly rows: readonly number[];
}

export type TaskResult = SpillResult | Batch;

/** Watches a query for EXPLAIN. It changes nothing that operators do. */
export interface Probe {
  /** May wrap the operator's `next`. */
  watch(operator: { readonly node: PlanNode; next(): Step }): void;
  spilled(node: PlanNode, bytes: number): void;
  /** Runs a task of the node on this thread, with the probe for the operators inside it. */
  task(node: PlanNode, perform: (probe: Probe) => Promise<TaskResult>): Promise<TaskResult>;
}

/** What operators use besides their node and state. */
export interface Context {
  readonly snapshot: Snapshot;
  readonly budgets: Budgets;
  readonly blobs: BlobStore;
  readonly cache: Cache;
  readonly spills: Spills;
  /** Rows to put in a batch. Outside tasks it follows the page size, and it never changes the answer. */
  batchRows: number;
  /** Rows that the operators' finished tasks have handled. A task that runs tasks counts them as its own work. */
  taskRows: number;
  /** Its one element becomes 1, for all threads, when nobody waits for the query's spills any more. */
  readonly abandoned?: Int32Array;
  /** How many tasks to keep in flight. With 1, nothing is started before it is needed. */
  readonly window: number;
  readonly probe?: Probe;
  run(task: Task): Promise<TaskResult>;
}

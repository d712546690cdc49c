import type { Context, Saved } from './context.js';
import { type Input, savedRows } from './operator.js';
import type { Sink } from './sinks/sink.js';
import { Blocked, Turn } from './step.js';

/** The morsels from the first number up to the second. */
export type MorselRange = readonly [number, number];

/** What one task reads: some morsels from their start, or from where an earlier task stopped. */
export interface Assignment {
  readonly morsels: MorselRange;
  readonly resume: Saved | null;
}

/** Consecutive morsels, in groups of about equal rows. There are enough for `most` rows each, in multiples of `multiple`. */
export function groupMorsels(
  sizes: readonly number[],
  most: number,
  multiple = 1,
  least = 1,
): { morsels: MorselRange; rows: number }[] {
  let left = sizes.reduce((sum, size) => sum + size, 0);
  let count = Math.min(Math.ceil(left / most / multiple) * multiple, Math.floor(left / least));
  const groups = [];
  for (let first = 0, end = 0; first < sizes.length; first = end, count--) {
    const wanted = count > 1 ? left / count : Infinity;
    let rows = sizes[end++];
    while (end < sizes.length && rows + sizes[end] / 2 < wanted) rows += sizes[end++];
    groups.push({ morsels: [first, end] as const, rows });
    left -= rows;
  }
  return groups;
}

/**
 * Feeds a sink from a prepared input until the morsels end, the sink is full or the budget of work is spent. None of
 * those depends on time. Returns where to go on, if anywhere, the rows that each operator gave, in pre-order, and the
 * bytes that they spilled meanwhile.
 */
export async function feedSink(
  input: Input,
  { morsels, resume }: Assignment,
  sink: Pick<Sink, 'add' | 'isFull'>,
  context: Context,
): Promise<{ resume: Saved | null; rows: number[]; innerBytes: number }> {
  const { budgets, abandoned } = context;
  if (resume) {
    input.restore(resume);
  } else {
    for (let pause; (pause = input.operator.prepare());) if (pause instanceof Blocked) await pause.until;
    input.operator.restrict(...morsels);
  }
  const before = savedRows(input.save());
  const spilledBefore = input.operator.spilledBytes;
  const turn = new Turn();
  let ended = false;
  for (let work = 0; !ended && work + context.taskRows < budgets.taskWork && (work === 0 || !sink.isFull);) {
    if (abandoned && Atomics.load(abandoned, 0) === 1) throw new Error('the task is no longer wanted');
    const step = input.peek();
    if (step instanceof Blocked) {
      await step.until;
      continue;
    }
    if (step.kind === 'batch') input.take(sink.add(step));
    ended = step.kind === 'done';
    work += budgets.batchRows;
    if (turn.isOver) await turn.pass();
  }
  // The saved state of a recursion or a Partitionwise names spills that only this thread has.
  if (!ended && context.taskRows > 0) await context.spills.flush();
  const saved = input.save();
  return {
    resume: ended ? null : saved,
    rows: savedRows(saved).map((count, at) => count - before[at]),
    innerBytes: Math.max(0, input.operator.spilledBytes - spilledBefore),
  };
}

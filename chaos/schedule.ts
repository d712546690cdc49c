import type { Fault } from './journal.js';
import { Random } from './random.js';

export interface PlannedFault {
  readonly kind: Fault;
  /** From the start of its round. */
  readonly delayMs: number;
  /** Which of the five processes it hits. No two faults of a round hit the same. */
  readonly target: number;
  /** How long a process stays frozen. The longest outlast Redis's timeouts and a worker's locks. */
  readonly lengthMs: number;
  /** How much of the spills it deletes. */
  readonly share: number;
}

export const FAULTS: readonly Fault[] = [
  'kill -9',
  'SIGSTOP',
  'failover',
  'deleted cursor spills',
  'deleted export spills',
  'rolling restart',
];

const PROCESSES = [0, 1, 2, 3, 4];
const ROLLING_EVERY = 8;

/** Rounds of faults that overlap. A rolling restart has a round to itself, and the first two rounds have every kind. */
export function schedule(seed: number, faults: number): PlannedFault[][] {
  const random = new Random(seed, 'faults');
  const rounds: PlannedFault[][] = [];
  for (let left = faults; left > 0; left -= rounds[rounds.length - 1].length) {
    const isFirst = rounds.length === 0;
    const storm: Fault[] = ['kill -9', 'SIGSTOP', 'deleted cursor spills', 'deleted export spills'];
    if (!isFirst) storm.unshift(random.pick(['kill -9', 'SIGSTOP']), 'SIGSTOP');
    storm.push(isFirst || random.oneIn(3) ? 'failover' : 'deleted cursor spills');
    const kinds: Fault[] = rounds.length % ROLLING_EVERY === 1 ? ['rolling restart'] : storm.slice(0, left);
    const targets = random.shuffled(PROCESSES);
    rounds.push(
      kinds.map((kind, at) => ({
        kind,
        delayMs: random.between(0, 2500),
        target: targets[at % targets.length],
        lengthMs: random.oneIn(6) ? 8000 : random.between(200, 3000),
        share: random.pick([1, 1 / 3]),
      })),
    );
  }
  return rounds;
}

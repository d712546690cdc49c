import { type JoinType, type Logical, outputOf } from '../plan/logical.js';
import { isWhole, TYPES } from '../types/sql-type.js';
import { type Estimate, estimate, estimateJoin } from './estimate.js';
import type { JoinKey } from './join-keys.js';

/** About the nanoseconds that one row takes. Building and copying also cost so much for each column. */
const COST = { sift: 1.3, probe: 6, merge: 3, build: 50, buildColumn: 15, copyColumn: 2 };

/** The share of a merge join's right side that two neighbouring tasks both run. */
const MERGE_OVERLAP = 0.3;

/** A key is sifted if it alone is likely to leave at most this share of the left rows. */
const MOST_SIFTED = 0.7;

/** The share of left rows that a sieve on the key lets through, or undefined if it should have none. */
export function siftedShare(type: JoinType, left: Estimate, right: Estimate, key: JoinKey): number | undefined {
  if ((type !== 'inner' && type !== 'semi') || key.nullSafe || !isWhole(key.sides[0].type)) return undefined;
  const share = estimateJoin('semi', left, right, [key], []).rows / left.rows;
  return share <= MOST_SIFTED ? share : undefined;
}

/** Some inputs, joined in one way. The first is scanned, and its rows stream through all the joins. */
export interface Costed extends Estimate {
  /** The columns that are carried, of which text counts more. */
  readonly width: number;
  /** The work that does not depend on how many rows stream, and the work that does. */
  readonly fixedCost: number;
  readonly streamCost: number;
  /** How many rows of the first input are left by the sieves so far. */
  readonly streamed: number;
}

export function totalCost({ fixedCost, streamCost }: Costed): number {
  return fixedCost + streamCost;
}

export interface JoinShape {
  readonly type: JoinType;
  readonly keys: readonly JoinKey[];
  /** The keys that read only the first input. */
  readonly siftable: readonly JoinKey[];
  readonly hasResidual: boolean;
  readonly merges: boolean;
  readonly result: Estimate;
}

function buildCost(left: Costed, right: Costed, { type, keys }: JoinShape): number {
  const perRow = ({ width }: Costed) => COST.build + width * COST.buildColumn;
  const whole = right.rows * perRow(right);
  if (type === 'inner' || keys.length === 0) return whole;
  // A large right side that cannot change places is first reduced to the left's keys, which are spooled for that.
  return Math.min(whole, right.rows * COST.sift + left.rows * perRow(left) * 3);
}

/** A sieve drops rows at the scan, so it also saves the joins below this one their work on those rows. */
export function costJoin(left: Costed, right: Costed, shape: JoinShape): Omit<Costed, keyof Estimate> {
  const { type, keys, siftable, hasResidual, merges, result } = shape;
  const shares = (merges ? [] : siftable).flatMap((key) => siftedShare(type, left, right, key) ?? []);
  const share = shares.reduce((product, each) => product * each, 1);
  const width = left.width + (type === 'inner' || type === 'left' ? right.width : 0);
  const pairs = hasResidual || keys.length === 0 ? estimateJoin('inner', left, right, keys, []).rows : 0;
  const matching = left.rows * share * (merges ? COST.merge : COST.probe) + pairs * COST.probe;
  const rightCost = merges ? right.rows * COST.merge + totalCost(right) * MERGE_OVERLAP : buildCost(left, right, shape);
  return {
    width,
    fixedCost: left.fixedCost + totalCost(right) + rightCost + (shares.length > 0 ? left.streamed * COST.sift : 0),
    streamCost: left.streamCost * share + matching + result.rows * width * COST.copyColumn,
    streamed: left.streamed * share,
  };
}

/** An input by itself, of which those above need some columns. */
export function costInput(plan: Logical, needed: ReadonlySet<number>): Costed {
  const { rows, factsOf } = estimate(plan);
  const columns = outputOf(plan).filter(({ id }) => needed.has(id));
  const width = columns.reduce((sum, { type }) => sum + (TYPES[type].storage === 'text' ? 3 : 1), 0);
  return { rows, factsOf, width, fixedCost: 0, streamCost: rows * width * COST.copyColumn, streamed: rows };
}

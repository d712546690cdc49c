import { figure } from '../report.js';

/** The least ratios of a peer's time to Dogear's, at scale 1. */
interface Target {
  readonly floor: number;
  readonly goal: number;
  /** For every single query. */
  readonly worstFloor?: number;
}

const TARGETS: Readonly<Record<string, Target>> = {
  PostgreSQL: { floor: 3, goal: 15 },
  DuckDB: { floor: 1 / 3, goal: 1, worstFloor: 1 / 10 },
};

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** `ratios` has the peer's time over Dogear's, by query. Targets are for all queries at scale 1, so only then `isJudged`. */
export function printVerdict(peer: string, ratios: ReadonlyMap<number, number>, isJudged: boolean): void {
  const { floor, goal, worstFloor } = TARGETS[peer];
  const against = (ratio: number, kind: string, least?: number) =>
    least === undefined ? '' : `; ${kind} ${figure(least)}×${isJudged ? (ratio >= least ? ' met' : ' MISSED') : ''}`;
  const mean = geometricMean([...ratios.values()]);
  const [query, worst] = [...ratios].reduce((a, b) => (b[1] < a[1] ? b : a));
  console.log(`\nAgainst ${peer}`);
  console.log(`  Geometric mean ${figure(mean)}×${against(mean, 'floor', floor)}${against(mean, 'goal', goal)}`);
  console.log(`  Worst ${figure(worst)}×, query ${query}${against(worst, 'floor', worstFloor)}`);
}

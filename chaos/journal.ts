export type Fault =
  'kill -9' | 'SIGSTOP' | 'failover' | 'deleted cursor spills' | 'deleted export spills' | 'rolling restart';

export interface Period {
  readonly from: number;
  readonly to: number;
}

/** What has happened and when, which decides the failures that a client must put up with. */
export class Journal {
  readonly counts = new Map<string, number>();
  private readonly periods: { readonly kind: Fault | 'unreplicated'; readonly from: number; to: number }[] = [];

  count(what: string, more = 1): void {
    this.counts.set(what, (this.counts.get(what) ?? 0) + more);
  }

  async during<Value>(kind: Fault | 'unreplicated', work: () => Promise<Value>): Promise<Value> {
    const period = { kind, from: performance.now(), to: Infinity };
    this.periods.push(period);
    const value = await work();
    period.to = performance.now();
    return value;
  }

  /** What was in effect at any moment of the period. */
  inEffect({ from, to }: Period): Set<Fault | 'unreplicated'> {
    return new Set(this.periods.filter((period) => period.from <= to && period.to >= from).map(({ kind }) => kind));
  }
}

export function since(from: number): Period {
  return { from, to: performance.now() };
}

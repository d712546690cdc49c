import type { Probe, TaskResult } from '../operators/context.js';
import { Scan } from '../operators/scan.js';
import { plannedId, type PlanNode } from '../plan/physical.js';

/** The work of one operator, in all rounds and on all threads. */
export interface Measure {
  /** Without the time of its inputs. */
  readonly ms?: number;
  readonly spilledBytes?: number;
  readonly skippedSegments?: number;
  /** Of a scan's chunks that are not skipped, the first and last that gave rows. A count would grow when a task runs again. */
  readonly chunks?: readonly [number, number];
}

/** By the id of the node. */
export type Measures = Readonly<Record<number, Measure | undefined>>;

function combined(a: Measure, b: Measure): Measure {
  const chunks = [...(a.chunks ?? []), ...(b.chunks ?? [])];
  return {
    ms: (a.ms ?? 0) + (b.ms ?? 0),
    spilledBytes: (a.spilledBytes ?? 0) + (b.spilledBytes ?? 0),
    skippedSegments: Math.max(a.skippedSegments ?? 0, b.skippedSegments ?? 0),
    ...(chunks.length > 0 && { chunks: [Math.min(...chunks), Math.max(...chunks)] as const }),
  };
}

/** Measures operators for EXPLAIN ANALYZE. Each task has a meter of its own, which its owner's then takes in. */
export class Meter implements Probe {
  readonly measures: Record<number, Measure | undefined>;
  /** Grows by the whole time of each call, so that the call around it can leave that out of its own. */
  private calledMs = 0;

  constructor(earlier: Measures = {}) {
    this.measures = { ...earlier };
  }

  private add(id: number, measure: Measure): void {
    this.measures[id] = combined(this.measures[id] ?? {}, measure);
  }

  merge(measures: Measures): void {
    for (const [id, measure = {}] of Object.entries(measures)) this.add(Number(id), measure);
  }

  watch(operator: Parameters<Probe['watch']>[0]): void {
    const id = plannedId(operator.node.id);
    const next = operator.next.bind(operator);
    let coverage: Scan['coverage'] | undefined;
    operator.next = () => {
      const [start, before] = [performance.now(), this.calledMs];
      const step = next();
      const end = performance.now();
      this.add(id, { ms: end - start - (this.calledMs - before) });
      this.calledMs = before + end - start;
      if (!(operator instanceof Scan)) return step;
      coverage ??= operator.coverage;
      const rank = step.kind === 'batch' ? coverage.chunks.indexOf(operator.coveredChunk) : -1;
      const skippedSegments = coverage.segments - coverage.chunks.length;
      this.add(id, { skippedSegments, chunks: rank < 0 ? undefined : [rank, rank] });
      // Any other operator waits for a task, which measures itself.
      const noteWait = () => this.add(id, { ms: performance.now() - end });
      if (step.kind === 'blocked') step.until.then(noteWait, noteWait);
      return step;
    };
  }

  spilled({ id }: PlanNode, spilledBytes: number): void {
    this.add(plannedId(id), { spilledBytes });
  }

  /** The time of a task that the operators below its node do not account for is the node's own. */
  async task({ id }: PlanNode, perform: (probe: Probe) => Promise<TaskResult>): Promise<TaskResult> {
    const inner = new Meter();
    const start = performance.now();
    const running = perform(inner);
    this.calledMs += performance.now() - start;
    const result = await running;
    const below = Object.values(inner.measures).reduce((sum, measure) => sum + (measure?.ms ?? 0), 0);
    this.merge(inner.measures);
    this.add(plannedId(id), { ms: Math.max(0, performance.now() - start - below) });
    return result;
  }
}

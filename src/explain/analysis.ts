import type { Saved } from '../operators/context.js';
import type { Deadline } from '../runtime/deadline.js';
import { Execution, type ExecutionOptions, type Runtime } from '../runtime/execution.js';
import { type Measures, Meter } from '../runtime/meter.js';
import { actualsOf } from './actuals.js';
import type { Explanation } from './explanation.js';
import { planReport } from './plan-report.js';
import { type Call, TraceFull, Tracer, traceReport } from './tracer.js';

/** An analysis part-way. Its size follows the plan's, and not the data's. */
export interface SavedAnalysis {
  readonly operators: Saved;
  readonly requests: number;
  readonly measures?: Measures;
  readonly calls?: readonly Call[];
}

/** One request's share of running a query for EXPLAIN ANALYZE or EXPLAIN (TRACE). The query's rows are dropped. */
export class Analysis {
  readonly execution: Execution;
  private readonly probe: Meter | Tracer;
  private readonly requests: number;

  constructor(
    runtime: Runtime,
    private readonly explanation: Explanation,
    options: Pick<ExecutionOptions, 'plan' | 'snapshot' | 'spills' | 'spentMs'>,
    saved?: SavedAnalysis,
  ) {
    const { trace } = explanation.options;
    const probe = (this.probe = trace ? new Tracer(saved?.calls) : new Meter(saved?.measures));
    const scheduler = trace ? undefined : runtime.scheduler;
    this.execution = new Execution({ ...runtime, scheduler }, { ...options, saved: saved?.operators, probe });
    this.requests = (saved?.requests ?? 0) + 1;
  }

  /** The lines of the report, or undefined if the deadline came first. */
  async run(deadline: Deadline): Promise<string[] | undefined> {
    const { execution, explanation, probe, requests } = this;
    let isComplete = true;
    try {
      for (let step; (step = await execution.pull(deadline)).kind !== 'done'; execution.root.take(step.length)) {
        if (step.kind === 'paused') return undefined;
      }
    } catch (error) {
      if (!(error instanceof TraceFull)) throw error;
      isComplete = false;
    }
    if (probe instanceof Tracer) return traceReport(explanation, probe.calls, isComplete);
    const actuals = actualsOf(execution.root, probe.measures);
    return planReport(explanation, { actuals, ms: execution.spentMs, requests });
  }

  save(): SavedAnalysis {
    const { probe, requests } = this;
    const found = probe instanceof Tracer ? { calls: probe.calls } : { measures: probe.measures };
    return { operators: this.execution.root.save(), requests, ...found };
  }
}

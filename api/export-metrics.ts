import type { Logger } from 'pino';
import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import type { Ending, Part } from '../src/exports/records.js';
import type { StepObserver } from '../src/exports/stepper.js';

/** Counts this process's work on exports, and logs those that fail. */
export class ExportMetrics implements StepObserver {
  private readonly durations: Histogram<'outcome'>;
  private readonly running: Gauge;
  private readonly rows: Counter;
  private readonly bytes: Counter;
  private readonly endings: Counter<'status'>;

  constructor(
    registry: Registry,
    private readonly log: Logger,
  ) {
    const named = (name: string, help: string) => ({ name, help, registers: [registry] });
    this.durations = new Histogram({
      ...named('dogear_export_step_duration_seconds', 'Time of a step. One that ends in an error is tried again.'),
      labelNames: ['outcome'],
      buckets: [0.01, 0.05, 0.2, 1, 2, 5, 15],
    });
    this.running = new Gauge(named('dogear_export_steps_running', 'Steps that have begun and not ended.'));
    this.rows = new Counter(named('dogear_export_rows_total', 'Rows written to parts.'));
    this.bytes = new Counter(named('dogear_export_bytes_total', 'Bytes of those parts, after compression.'));
    this.endings = new Counter({
      ...named('dogear_exports_ended_total', 'Exports that this process brought to their end.'),
      labelNames: ['status'],
    });
    // Prometheus cannot see the first rise of a series that did not exist before.
    for (const outcome of ['ok', 'error']) this.durations.zero({ outcome });
    for (const status of ['succeeded', 'failed']) this.endings.inc({ status }, 0);
  }

  async timeStep<T>(step: () => Promise<T>): Promise<T> {
    const stop = this.durations.startTimer();
    let outcome = 'error';
    this.running.inc();
    try {
      const result = await step();
      outcome = 'ok';
      return result;
    } finally {
      this.running.dec();
      stop({ outcome });
    }
  }

  wrote({ rows, bytes }: Part): void {
    this.rows.inc(rows);
    this.bytes.inc(bytes);
  }

  /** The failure's text stays out of the log, because it may quote a value. */
  ended(exportId: string, ending: Ending): void {
    this.endings.inc({ status: ending.kind });
    if (ending.kind !== 'failed') return;
    const { code, sqlstate } = ending.error;
    this.log.warn({ exportId, code, sqlstate }, 'an export failed');
  }
}

import { Analysis } from '../explain/analysis.js';
import { type Explanation, reportPlan } from '../explain/explanation.js';
import { Deadline } from '../runtime/deadline.js';
import type { Runtime } from '../runtime/execution.js';
import { claimRecord, encodeRecord, readRecord } from '../storage/records.js';
import { DogearError, hasCode } from '../types/errors.js';
import { Reader, type ReaderOptions, type Reading, type RowConsumer } from './reader.js';
import type { Checkpoint } from './stored-forms.js';

/** How far the cursor has come: this request opens it; it is stored; or the token came with a page of its report. */
export type Stage = 'opening' | 'stored' | 'reported';

/** The name of the report among the cursor's spills. */
const REPORT = 'report';

/** No request that is still running the query can save a later step than the report's. */
const LAST_STEP = 2 ** 40;

const ROW_ZERO = [0, 0, {}] as const;

/** The operators behind a cursor. With an explanation they are those of its query until it ends, and then of its report. */
export function underlying(options: ReaderOptions, lines = options.checkpoint?.report): ReaderOptions {
  const { definition, checkpoint } = options;
  if (!definition.explanation) return options;
  if (!lines) {
    const operators = checkpoint?.analysis?.operators;
    return { ...options, row: 0, checkpoint: operators && { ...checkpoint, operators } };
  }
  const plan = reportPlan(lines, definition.explanation.options, {
    ...definition.plan.budgets,
    batchRows: lines.length,
  });
  return { ...options, definition: { ...definition, plan }, checkpoint: undefined };
}

/**
 * One request's work on a cursor whose rows are the report of running its query. Running again would measure other
 * times, so the first report is the only one: racing requests claim one record, and a checkpoint has a second copy.
 */
export class ReportReader implements Reading {
  private analysis: Analysis | undefined;
  private lines: readonly string[] | undefined;
  private reader: Reader | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: ReaderOptions,
    private readonly explanation: Explanation,
    private readonly stage: Stage,
  ) {
    this.lines = options.checkpoint?.report;
  }

  get row(): number {
    return this.reader?.row ?? this.options.row;
  }

  get total(): number | undefined {
    return this.lines?.length;
  }

  get progress(): number {
    return this.analysis?.execution.root.operator.progress() ?? 1;
  }

  async count(deadline: Deadline): Promise<boolean> {
    this.lines ??= await this.report(deadline);
    return this.lines !== undefined;
  }

  async read(consumer: RowConsumer, end: number, deadline: Deadline): Promise<boolean> {
    if (!(await this.count(deadline))) return true;
    this.reader = new Reader(this.runtime, underlying(this.options, this.lines));
    return this.reader.read(consumer, end, new Deadline(Infinity));
  }

  private async report(deadline: Deadline): Promise<readonly string[] | undefined> {
    const { runtime, stage } = this;
    const { definition, snapshot, spills, checkpoint } = this.options;
    const key = `${spills.folder}/${REPORT}`;
    const unlessLost = (error: unknown): never => {
      throw hasCode(error, 'data_damaged') ? reportLost() : error;
    };
    const claimed = stage === 'opening' ? undefined : await readRecord<string[]>(runtime.blobs, key).catch(unlessLost);
    if (claimed) return claimed;
    if (stage === 'reported') throw reportLost();

    const options = { plan: definition.plan, snapshot, spills, spentMs: checkpoint?.spentMs };
    this.analysis = new Analysis(runtime, this.explanation, options, checkpoint?.analysis);
    const lines = await this.analysis.run(deadline);
    if (!lines) return undefined;
    spills.held.clear();
    if (stage === 'opening') {
      // It is written out only if the cursor is stored.
      spills.adopt(REPORT, encodeRecord(lines));
      return lines;
    }
    spills.touchedStore = true;
    return claimRecord(runtime.blobs, key, lines).catch(unlessLost);
  }

  worthSaving(): Checkpoint[] {
    if (this.options.checkpoint?.report) return [];
    if (this.lines) return [{ operators: ROW_ZERO, step: LAST_STEP, spentMs: 0, report: this.lines }];
    return [{ ...this.restart(), analysis: this.analysis?.save() }];
  }

  restart(): Checkpoint {
    const { steps = 0, spentMs = 0 } = this.analysis?.execution ?? {};
    return { operators: ROW_ZERO, step: (this.options.checkpoint?.step ?? 0) + steps, spentMs };
  }

  close(): void {
    this.analysis?.execution.close();
  }
}

function reportLost(): DogearError {
  return new DogearError('cursor_gone', 'the report of this EXPLAIN was lost', { hint: 'Run the query again.' });
}

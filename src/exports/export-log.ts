import type { BlobStore } from '../storage/blob-store.js';
import { claimRecord, readRecord } from '../storage/records.js';
import { hasCode } from '../types/errors.js';
import {
  type Ending,
  type ExportDefinition,
  failureOf,
  type LogRecord,
  type PartRecord,
  type Preparation,
  runKey,
  type StepPart,
} from './records.js';

/** Lane k writes sections k, k + LANES and so on. Each lane is one job, so this many workers can share an export. */
export const LANES = 16;

/** The step that a lane has to do next. */
export interface NextPart {
  readonly section: number;
  readonly step: number;
  readonly resume: PartRecord['resume'];
}

/**
 * What the blob store says of one export: a numbered log of checkpoints, pauses and its ending, and a numbered record
 * for each step of each section. Every record is written once, by put-if-absent, so all that was read stays true, and a
 * worker that loses a race just takes the winner's record.
 */
export class ExportLog {
  preparation: Preparation = { operators: null, progress: 0, sections: null };
  /** As of the latest checkpoint that had them. They are the same each time that the breakers are run. */
  sections: Preparation['sections'] = null;
  /** The furthest that any checkpoint has been. */
  prepared = 0;
  paused = false;
  ending: Ending | undefined;
  /** The steps of each section, as far as they are known. */
  readonly steps: PartRecord[][] = [];
  private length = 0;
  private readonly laneSections = Array.from({ length: LANES }, (_, lane) => lane);

  constructor(
    private readonly blobs: BlobStore,
    readonly definition: ExportDefinition,
  ) {}

  get isActive(): boolean {
    return !this.ending && !this.paused;
  }

  get hasStarted(): boolean {
    return this.preparation.operators !== null || this.sections !== null;
  }

  /** Those that are known, in the order of the result. */
  get parts(): StepPart[] {
    return this.steps.flat().flatMap(({ parts }) => parts);
  }

  /** The lanes that may have work. Lane 0 also runs the breakers. */
  get lanes(): number[] {
    return this.laneSections.map((_, lane) => lane).slice(0, Math.max(1, this.preparation.sections?.length ?? 0));
  }

  async refresh(): Promise<void> {
    while (!this.ending) {
      const number = this.length;
      const record = await this.read(number);
      if (!record) return;
      this.apply(number, record);
    }
  }

  /** Adds the record that `decide` wants given all before it. False if it wants none or the export has ended. */
  async append(decide: () => LogRecord | false): Promise<boolean> {
    await this.refresh();
    for (let record; !this.ending && (record = decide());) {
      const number = this.length;
      const winner = await claimRecord(this.blobs, this.logKey(number), record);
      this.apply(number, winner);
      if (winner === record) return true;
    }
    return false;
  }

  /** Undefined if the lane is finished. */
  async nextPart(lane: number): Promise<NextPart | undefined> {
    for (let section = this.laneSections[lane]; section < (this.sections?.length ?? 0);) {
      const steps = (this.steps[section] ??= []);
      const step = steps.length;
      const resume = steps.at(-1)?.resume;
      if (resume === null) {
        this.laneSections[lane] = section += LANES;
        continue;
      }
      const record = await readRecord<PartRecord>(this.blobs, this.partKey(section, step));
      if (!record) return { section, step, resume: resume ?? null };
      steps[step] = record;
    }
    return undefined;
  }

  /** Reads every lane's records, and says whether all are finished. */
  async readParts(): Promise<boolean> {
    const unfinished = await Promise.all(this.laneSections.map((_, lane) => this.nextPart(lane)));
    return this.sections !== null && unfinished.every((next) => next === undefined);
  }

  /** Returns the record that stands, which is another worker's if that came first. */
  async addPart({ section, step }: NextPart, record: PartRecord): Promise<PartRecord> {
    return (this.steps[section][step] = await claimRecord(this.blobs, this.partKey(section, step), record));
  }

  /** Nothing can follow a damaged record, so it reads as a failure at the time of the export's last write. */
  private async read(number: number): Promise<LogRecord | undefined> {
    try {
      return await readRecord<LogRecord>(this.blobs, this.logKey(number));
    } catch (error) {
      if (!hasCode(error, 'data_damaged')) throw error;
      const blobs = await this.blobs.list(runKey(this.definition));
      const time = blobs.reduce((latest, { modified }) => Math.max(latest, modified), this.definition.createdAt);
      return { kind: 'failed', time, error: failureOf(error) };
    }
  }

  private apply(number: number, record: LogRecord): void {
    if (number !== this.length) return;
    this.length++;
    if (record.kind === 'checkpoint') {
      this.preparation = record;
      this.prepared = Math.max(this.prepared, record.progress);
      this.sections = record.sections ?? this.sections;
    } else if ('time' in record) {
      this.ending = record;
    } else {
      this.paused = record.kind === 'paused';
    }
  }

  private logKey(number: number): string {
    return runKey(this.definition, 'log', `${number}.json`);
  }

  private partKey(section: number, step: number): string {
    return runKey(this.definition, 'parts', `${section}-${step}.json`);
  }
}

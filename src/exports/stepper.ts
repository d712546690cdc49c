import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Saved } from '../operators/context.js';
import { groupMorsels, type MorselRange } from '../operators/morsels.js';
import { Spills } from '../operators/spills/spills.js';
import { Deadline } from '../runtime/deadline.js';
import { checkSpilled, Execution, type Runtime } from '../runtime/execution.js';
import type { Answer } from '../runtime/threads.js';
import { ignoreDamage } from '../storage/records.js';
import { DogearError, type ErrorCode, hasCode, INTERNAL_ERROR } from '../types/errors.js';
import { assembleFiles } from './assemble-files.js';
import { type EncodedStep, encodePart, type PartMessage } from './encode-part.js';
import type { ExportLog, NextPart } from './export-log.js';
import type { ExportStore } from './export-store.js';
import {
  type Ending,
  type ExportDefinition,
  type Failure,
  failureOf,
  type Part,
  type Preparation,
  runKey,
} from './records.js';
import { type Lane, laneId, lanesOf, type StepQueue } from './step-queue.js';
import { checkFileCount } from './step-writer.js';
import { watchWrites } from './watch-writes.js';

/** Breakers are checkpointed this often, so it is also about the most work that a crash can cost. */
const CHECKPOINT_MS = 1000;

/** For the row that takes a part past its size. */
const SLACK_BYTES = 64 * 1024;

/** Errors that another attempt, or another worker, may not meet. */
const PASSING: readonly ErrorCode[] = ['store_unavailable', 'version_too_new', 'too_busy'];

/** A step that fails for no known reason is tried this often by one process before the export fails. */
const ATTEMPTS = 3;

/** Of the workers that race for a part or an ending, only the winner's observer hears of it. */
export interface StepObserver {
  wrote(part: Part): void;
  ended(exportId: string, ending: Ending): void;
}

/** Does the steps of exports. A step leaves its result in the blob store or has no effect, so any may be cut off or repeated. */
export class Stepper {
  private readonly runtime: Runtime;
  /** Buffers for parts, one for each step that has run at once. New ones would cost page faults and collections. */
  private readonly rooms: SharedArrayBuffer[] = [];
  /** Failed attempts in a row, by lane: the success of one lane says nothing of another. */
  private readonly surprises = new LRUCache<string, number>({ max: 10_000 });

  constructor(
    runtime: Runtime,
    private readonly store: ExportStore,
    private readonly queue: StepQueue,
    private readonly observer?: StepObserver,
  ) {
    this.runtime = { ...runtime, allowance: { ...runtime.allowance, runMs: Infinity } };
  }

  /** Whether the lane has more to do. If this throws, the sweeper brings the lane back. */
  async step({ exportId, lane }: Lane): Promise<boolean> {
    const log = await this.store.open(exportId).catch(ignoreDamage);
    if (!log?.isActive) return false;
    const attempt = this.attempt(log, lane);
    await attempt.catch(() => undefined);
    // A delete pulls the files from under a step, so its failure then means nothing.
    return (await this.store.tidy(log)) === 'kept' && attempt;
  }

  private async attempt(log: ExportLog, lane: number): Promise<boolean> {
    const { preparation } = log;
    const exportId = log.definition.id;
    const name = laneId({ exportId, lane });
    try {
      const more = await this.advance(log, lane, preparation);
      this.surprises.delete(name);
      return more;
    } catch (error) {
      if (!hasCode(error, 'spill_lost')) return this.fail(log, name, error);
      // The parts so far stay good, because running the breakers again gives the same spills.
      await log.append(
        () => log.preparation === preparation && { kind: 'checkpoint', operators: null, progress: 0, sections: null },
      );
      await this.queue.add(lanesOf(exportId, [0]));
      return true;
    }
  }

  private async advance(log: ExportLog, lane: number, preparation: Preparation): Promise<boolean> {
    const { operators, sections } = preparation;
    if (!operators || !sections) return lane === 0 && this.prepare(log, preparation);
    const next = await log.nextPart(lane);
    if (next) await this.writePart(log, operators, sections[next.section], next);
    if (await log.nextPart(lane)) return true;
    if ((await log.readParts()) && !log.ending) await this.finish(log);
    return false;
  }

  private async prepare(log: ExportLog, from: Preparation): Promise<true> {
    const { definition } = log;
    const { plan } = definition;
    // The tasks that a step gives up may still write spills after it has tidied.
    let isOver = false;
    const runtime = watchWrites(this.runtime, () => {
      if (isOver) this.store.tidy(log).catch(() => undefined);
    });
    const spills = new Spills(runtime.blobs, runKey(definition, 'spills'));
    const snapshot = await runtime.catalog.at(definition.snapshot);
    const execution = new Execution(runtime, {
      plan,
      snapshot,
      spills,
      saved: from.operators ?? undefined,
      priority: 'export',
    });
    let prepared;
    try {
      prepared = await execution.prepare(new Deadline(CHECKPOINT_MS)).finally(() => execution.close());
      await spills.flush();
    } finally {
      isOver = true;
    }
    const { root } = execution;
    const sections = prepared
      ? groupMorsels(root.operator.morsels(), plan.budgets.taskRows / 2).map(({ morsels }) => morsels)
      : null;
    const checkpoint = {
      kind: 'checkpoint',
      operators: root.save(),
      progress: root.operator.progress(),
      sections,
    } as const;
    await log.append(() => log.preparation === from && checkpoint);
    await this.queue.add(lanesOf(definition.id, log.lanes.slice(1)));
    return true;
  }

  /** Uploads the step's parts under a name of their own, then claims the step. */
  private async writePart(log: ExportLog, prepared: Saved, morsels: MorselRange, next: NextPart): Promise<void> {
    const { definition } = log;
    const size = definition.plan.budgets.taskBytes + SLACK_BYTES;
    const spare = this.rooms.pop();
    const room = spare && spare.byteLength >= size ? spare : new SharedArrayBuffer(size);
    const encode = (resume: Saved | null) => this.encode(definition, { prepared, room, morsels, resume });
    const { value, bytes } = await encode(next.resume).catch(async (error: unknown) => {
      if (!hasCode(error, 'spill_lost') || next.step === 0) throw error;
      // A recursion or a partition has spills that the section's earlier steps wrote, and write again if repeated.
      let resume: Saved | null = null;
      for (let step = 0; step < next.step; step++) ({ resume } = (await encode(resume)).value);
      return encode(next.resume);
    });
    const blob = randomUUID();
    if (bytes) await this.runtime.blobs.put(runKey(definition, 'data', blob), bytes);
    // After a failure a thread or an upload might still be using it, so only now is it free.
    this.rooms.push(room);
    const { parts } = await log.addPart(next, { ...value, parts: value.parts.map((part) => ({ blob, ...part })) });
    for (const part of parts) if (part.blob === blob) this.observer?.wrote(part);
    if (bytes) await this.takeBack(log, [blob], parts);
    this.checkLimits(log);
  }

  /** By the steps that this process knows of, so that most exports that must fail do so early. */
  private checkLimits(log: ExportLog): void {
    const steps = log.steps.flat();
    // Only the first part of a step can go on with a file of another.
    checkFileCount(steps.reduce((count, { parts }) => count + Math.max(0, parts.length - 1), 1));
    checkSpilled(
      steps.reduce((bytes, { innerBytes }) => bytes + innerBytes, 0),
      this.runtime.allowance,
    );
  }

  private encode(
    definition: ExportDefinition,
    step: Pick<PartMessage, 'prepared' | 'room' | 'morsels' | 'resume'>,
  ): Promise<Answer<EncodedStep>> {
    const { plan, snapshot, columns, format, compression } = definition;
    const query = { snapshot, budgets: plan.budgets, spillFolder: runKey(definition, 'spills') };
    const message: PartMessage = { kind: 'part', query, root: plan.root, columns, format, compression, ...step };
    return this.runtime.scheduler?.run<EncodedStep>(message, 'export') ?? encodePart(message, this.runtime);
  }

  private async finish(log: ExportLog): Promise<void> {
    const { definition } = log;
    const { blobs, catalog } = this.runtime;
    const { files, uploaded } = await assembleFiles(
      blobs,
      definition,
      await catalog.at(definition.snapshot),
      log.parts,
    );
    await this.end(log, { kind: 'succeeded', time: Date.now(), files });
    const winners = log.ending?.kind === 'succeeded' ? log.ending.files.flatMap(({ parts }) => parts) : [];
    await this.takeBack(log, uploaded, winners);
  }

  /** Deletes the uploads that lost to another worker's. */
  private async takeBack(
    { definition }: ExportLog,
    uploads: readonly string[],
    winners: readonly Part[],
  ): Promise<void> {
    for (const blob of uploads) {
      if (!winners.some((winner) => winner.blob === blob))
        await this.runtime.blobs.delete(runKey(definition, 'data', blob));
    }
  }

  private async end(log: ExportLog, ending: Ending): Promise<void> {
    if (await log.append(() => ending)) this.observer?.ended(log.definition.id, ending);
  }

  private async fail(log: ExportLog, lane: string, error: unknown): Promise<false> {
    let failure: Failure = INTERNAL_ERROR;
    if (error instanceof DogearError) {
      if (PASSING.includes(error.code)) throw error;
      failure = failureOf(error);
    } else {
      const attempts = (this.surprises.get(lane) ?? 0) + 1;
      this.surprises.set(lane, attempts);
      if (attempts < ATTEMPTS) throw error;
    }
    await this.end(log, { kind: 'failed', time: Date.now(), error: failure });
    return false;
  }
}

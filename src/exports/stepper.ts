import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { WrittenPart } from '../formats/file-format.js';
import type { Saved } from '../operators/context.js';
import { groupMorsels, type MorselRange } from '../operators/morsels.js';
import { Spills } from '../operators/spills/spills.js';
import { Deadline } from '../runtime/deadline.js';
import { Execution, type Runtime } from '../runtime/execution.js';
import { DogearError, type ErrorCode, hasCode, INTERNAL_ERROR } from '../types/errors.js';
import { compressed, type EncodedPart, encodePart, type PartMessage, sha256 } from './encode-part.js';
import type { ExportLog, NextPart } from './export-log.js';
import type { ExportStore } from './export-store.js';
import { FILE_FORMATS } from './file-formats.js';
import { type Failure, type Part, type Preparation, runKey } from './records.js';
import { type Lane, laneId, lanesOf, type StepQueue } from './step-queue.js';

/** Breakers are checkpointed this often, so it is also about the most work that a crash can cost. */
const CHECKPOINT_MS = 1000;

/** For the row that takes a part past its size. */
const SLACK_BYTES = 64 * 1024;

/** Errors that another attempt, or another worker, may not meet. */
const PASSING: readonly ErrorCode[] = ['store_unavailable', 'version_too_new', 'too_busy'];

/** A step that fails for no known reason is tried this often by one process before the export fails. */
const ATTEMPTS = 3;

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
  ) {
    this.runtime = { ...runtime, allowance: { ...runtime.allowance, runMs: Infinity } };
  }

  /** Whether the lane has more to do. If this throws, the sweeper brings the lane back. */
  async step({ exportId, lane }: Lane): Promise<boolean> {
    const log = await this.store.open(exportId);
    if (!log?.isActive) return false;
    return this.attempt(log, lane).finally(() => this.tidy(log));
  }

  /** Removes what this step has written for an export that was deleted or has ended meanwhile. */
  private async tidy(log: ExportLog): Promise<void> {
    const { definition } = log;
    const [exists] = await Promise.all([this.store.exists(definition), log.refresh()]);
    if (!exists) return this.store.remove(definition);
    if (log.ending) await this.runtime.blobs.delete(runKey(definition, 'spills'));
    if (log.ending?.kind === 'failed') await this.runtime.blobs.delete(runKey(definition, 'data'));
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
    if (await log.readParts()) await this.finish(log);
    return false;
  }

  private async prepare(log: ExportLog, from: Preparation): Promise<true> {
    const { definition } = log;
    const { plan } = definition;
    const spills = new Spills(this.runtime.blobs, runKey(definition, 'spills'));
    const snapshot = await this.runtime.catalog.at(definition.snapshot);
    const execution = new Execution(this.runtime, {
      plan,
      snapshot,
      spills,
      saved: from.operators ?? undefined,
      priority: 'export',
    });
    const prepared = await execution.prepare(new Deadline(CHECKPOINT_MS)).finally(() => execution.close());
    await spills.flush();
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

  /** Uploads the part under a name of its own, then claims the step. A worker that loses the claim takes its upload back. */
  private async writePart(log: ExportLog, prepared: Saved, morsels: MorselRange, next: NextPart): Promise<void> {
    const { definition } = log;
    const { plan, snapshot, columns, format, compression } = definition;
    const query = { snapshot, budgets: plan.budgets, spillFolder: runKey(definition, 'spills') };
    const size = plan.budgets.taskBytes + SLACK_BYTES;
    const spare = this.rooms.pop();
    const room = spare && spare.byteLength >= size ? spare : new SharedArrayBuffer(size);
    const message: PartMessage = {
      kind: 'part',
      query,
      root: plan.root,
      prepared,
      room,
      morsels,
      resume: next.resume,
      columns,
      format,
      compression,
    };
    const { value, bytes } = await (this.runtime.scheduler?.run<EncodedPart>(message, 'export') ??
      encodePart(message, this.runtime));
    const { rows, sha256, ...rest } = value;
    const part = bytes ? await this.upload(log, bytes, rows, sha256) : null;
    // After a failure a thread or an upload might still be using it, so only now is it free.
    this.rooms.push(room);
    const winner = await log.addPart(next, { part, ...rest });
    if (part && winner.part?.blob !== part.blob) await this.runtime.blobs.delete(runKey(definition, 'data', part.blob));
  }

  private async upload(
    { definition }: ExportLog,
    bytes: Uint8Array,
    rows = 0,
    checksum = sha256(bytes),
  ): Promise<Part> {
    const blob = randomUUID();
    await this.runtime.blobs.put(runKey(definition, 'data', blob), bytes);
    return { blob, rows, bytes: bytes.length, sha256: checksum };
  }

  /** Adds the header and the footer, which are parts with no rows. */
  private async finish(log: ExportLog): Promise<void> {
    const { definition } = log;
    const { columns, compression } = definition;
    const format = FILE_FORMATS[definition.format];
    const header = format.header(columns);
    const body: Part[] = [];
    const written: WrittenPart[] = [];
    let offset = header.length;
    for (const { part, length, note } of log.steps.flat()) {
      if (!part) continue;
      body.push(part);
      written.push({ offset, length, rows: part.rows, note });
      offset += length;
    }
    // A gzip file needs at least one member, even if that is empty.
    const wrap = async (bytes: Uint8Array, always = false) =>
      bytes.length > 0 || always ? [await this.upload(log, compressed(bytes, compression))] : [];
    const [first, last] = await Promise.all([
      wrap(header, compression === 'gzip' && body.length === 0),
      wrap(format.footer(columns, written)),
    ]);
    await log.append(() => ({ kind: 'succeeded', time: Date.now(), parts: [...first, ...body, ...last] }));
  }

  private async fail(log: ExportLog, lane: string, error: unknown): Promise<false> {
    let failure: Failure = INTERNAL_ERROR;
    if (error instanceof DogearError) {
      if (PASSING.includes(error.code)) throw error;
      failure = { code: error.code, detail: error.message, ...error.details };
    } else {
      const attempts = (this.surprises.get(lane) ?? 0) + 1;
      this.surprises.set(lane, attempts);
      if (attempts < ATTEMPTS) throw error;
    }
    await log.append(() => ({ kind: 'failed', time: Date.now(), error: failure }));
    return false;
  }
}

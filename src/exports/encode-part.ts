import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { buildOperators } from '../operators/build.js';
import type { Saved } from '../operators/context.js';
import { type Assignment, feedSink } from '../operators/morsels.js';
import type { PlanNode } from '../plan/physical.js';
import { contextFor, type QueryReference, type ThreadResources } from '../runtime/task.js';
import type { Answer } from '../runtime/threads.js';
import type { Compression } from './file-formats.js';
import type { ExportDefinition, PartRecord, StepPart } from './records.js';
import { StepWriter } from './step-writer.js';

export interface PartMessage extends Assignment, Pick<ExportDefinition, 'columns' | 'format' | 'compression'> {
  readonly kind: 'part';
  readonly query: QueryReference;
  readonly root: PlanNode;
  /** The operators with their breakers finished. */
  readonly prepared: Saved;
  readonly room: SharedArrayBuffer;
}

export interface EncodedStep extends Omit<PartRecord, 'parts'> {
  readonly parts: readonly Omit<StepPart, 'blob'>[];
}

export function sha256(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}

/** Each part is a gzip member of its own, and members end to end are one gzip file. The fastest level is used. */
export function compressed(bytes: Uint8Array, compression: Compression): Uint8Array {
  // The copy has a buffer of its own, so that no more than its bytes go to another thread.
  return compression === 'gzip' ? new Uint8Array(gzipSync(bytes, { level: 1 })) : bytes;
}

/** Computes the bytes of one step of a section, on any thread. They depend only on the message. */
export async function encodePart(message: PartMessage, resources: ThreadResources): Promise<Answer<EncodedStep>> {
  const context = await contextFor(message.query, resources);
  const input = buildOperators(message.root, context, message.prepared);
  const splitType = message.root.types.at(message.columns.length);
  const writer = new StepWriter(message, splitType, context.budgets.taskBytes, Buffer.from(message.room));
  const { resume, innerBytes } = await feedSink(input, message, writer, context);
  const plain = writer.finish();
  const pieces = plain.map(({ bytes }) => compressed(bytes, message.compression));
  let end = 0;
  const parts = plain.map(({ bytes: { length }, ...part }, at) => {
    const bytes = pieces[at].length;
    return { ...part, length, offset: (end += bytes) - bytes, bytes, sha256: sha256(pieces[at]) };
  });
  const value = { parts, innerBytes, progress: input.operator.progress(), resume };
  return { value, bytes: pieces.length > 1 ? Buffer.concat(pieces) : pieces.at(0) };
}

import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { buildOperators } from '../operators/build.js';
import type { Saved } from '../operators/context.js';
import { type Assignment, feedSink } from '../operators/morsels.js';
import type { PlanNode } from '../plan/physical.js';
import { contextFor, type QueryReference, type ThreadResources } from '../runtime/task.js';
import type { Answer } from '../runtime/threads.js';
import { type Compression, FILE_FORMATS } from './file-formats.js';
import type { ExportDefinition, PartRecord } from './records.js';

export interface PartMessage extends Assignment, Pick<ExportDefinition, 'columns' | 'format' | 'compression'> {
  readonly kind: 'part';
  readonly query: QueryReference;
  readonly root: PlanNode;
  /** The operators with their breakers finished. */
  readonly prepared: Saved;
  readonly room: SharedArrayBuffer;
}

export interface EncodedPart extends Omit<PartRecord, 'part'> {
  readonly rows: number;
  readonly sha256: string;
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
export async function encodePart(message: PartMessage, resources: ThreadResources): Promise<Answer<EncodedPart>> {
  const context = await contextFor(message.query, resources);
  const input = buildOperators(message.root, context, message.prepared);
  const writer = FILE_FORMATS[message.format].createPart(
    message.columns,
    context.budgets.taskBytes,
    Buffer.from(message.room),
  );
  const { resume, rows } = await feedSink(input, message, writer, context);
  const progress = input.operator.progress();
  if (rows[0] === 0) return { value: { rows: 0, length: 0, sha256: '', progress, resume } };
  const { bytes: plain, note } = writer.finish();
  const bytes = compressed(plain, message.compression);
  return { value: { rows: rows[0], length: plain.length, sha256: sha256(bytes), note, progress, resume }, bytes };
}

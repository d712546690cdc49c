import type { TableColumn } from '../../storage/table.js';
import { limitError } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import type { FileRows, ReadOptions } from '../incoming-file.js';
import type { StagedBytes } from './staged-bytes.js';

// A staged file is surveyed, which gives its columns and its parts. Parts can then be read on any thread.

export interface Part {
  /** How many rows of the file come before it. */
  readonly firstRow: number;
  readonly rows: number;
}

export interface Survey<Plan = unknown, P extends Part = Part, Progress = unknown> {
  readonly columns: readonly TableColumn[];
  /** What the reading of every part needs. */
  readonly plan: Plan;
  readonly parts: readonly P[];
  readonly notes?: readonly string[];
  /** A survey that reads the whole file stops after each part with what it has so far, and goes on from this. */
  readonly progress?: Progress;
}

export interface Source {
  readonly file: StagedBytes;
  readonly options: ReadOptions;
  readonly segmentRows: number;
}

/** Plans, parts and progress are plain data, which passes between threads. */
export interface StagedFormat<Plan = unknown, P extends Part = Part, Progress = unknown> {
  readonly title: string;
  survey(source: Source, progress?: Progress): Promise<Survey<Plan, P, Progress>>;
  /** `columns` has the file's names, with the types that are wanted. */
  read(source: Source, plan: Plan, parts: readonly P[], columns: readonly TableColumn[]): AsyncIterable<FileRows>;
}

export const megabytes = (bytes: number) => `${Math.ceil(bytes / 2 ** 20)} MB`;

/** Refuses what can be decoded only as a whole, and is too large for that. */
export function checkDecodedSize(what: string, bytes: number): void {
  if (bytes <= LIMITS.decodedBytes) return;
  const message = `${what} takes ${megabytes(bytes)}, and the limit is ${megabytes(LIMITS.decodedBytes)}`;
  throw limitError('program_limit_exceeded', message, { hint: 'Write the file in smaller row groups or batches.' });
}

export function checkColumnCount(count: number): void {
  if (count > LIMITS.columns) throw limitError('too_many_columns', `a file may have at most ${LIMITS.columns} columns`);
}

export function checkMetadataSize(bytes: number): void {
  if (bytes > LIMITS.metadataBytes)
    throw limitError('program_limit_exceeded', `the file's metadata is larger than ${megabytes(LIMITS.metadataBytes)}`);
}

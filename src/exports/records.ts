import type { Saved } from '../operators/context.js';
import type { MorselRange } from '../operators/morsels.js';
import type { ResultColumn } from '../plan/logical.js';
import type { Plan } from '../plan/physical.js';
import type { DogearError, ErrorCode, ErrorDetails } from '../types/errors.js';
import type { Compression, FileFormatName } from './file-formats.js';

// What an export keeps in the blob store: see docs/formats.md before changing these shapes.

export const DEFINITIONS_FOLDER = 'exports/definitions';
export const RUNS_FOLDER = 'exports/runs';

export interface ExportDefinition {
  readonly id: string;
  /** Names the folder of all else. An idempotency key can bring an id back after a delete, but never a run. */
  readonly run: string;
  /** The plan and checkpoints are those of a cursor, and have its version. */
  readonly cursorFormat: number;
  readonly owner: string;
  /** A hash of the request. */
  readonly fingerprint: string;
  readonly createdAt: number;
  readonly plan: Plan;
  readonly columns: readonly ResultColumn[];
  readonly snapshot: number;
  readonly format: FileFormatName;
  readonly compression: Compression;
}

/** A piece of the file. */
export interface Part {
  /** The blob's name in the run's `data` folder. */
  readonly blob: string;
  readonly rows: number;
  readonly bytes: number;
  readonly sha256: string;
}

/** One step of a section. A step that found no rows has no part. */
export interface PartRecord {
  readonly part: Part | null;
  /** The part's length before compression, and what the format's footer needs to know of it. */
  readonly length: number;
  readonly note?: unknown;
  /** How far through the whole result the step ended, from 0 to 1. */
  readonly progress?: number;
  /** Where the section goes on; null at its end. */
  readonly resume: Saved | null;
}

export interface Failure extends ErrorDetails {
  readonly code: ErrorCode | 'internal_error';
  readonly detail: string;
}

export function failureOf({ code, message, details }: DogearError): Failure {
  return { code, detail: message, ...details };
}

/** How far the breakers are. Once they are finished, the result is cut into sections that can be written apart. */
export interface Preparation {
  readonly operators: Saved | null;
  readonly progress: number;
  readonly sections: readonly MorselRange[] | null;
}

export type Ending =
  | { readonly kind: 'succeeded'; readonly time: number; readonly parts: readonly Part[] }
  | { readonly kind: 'failed'; readonly time: number; readonly error: Failure };

export type LogRecord =
  ({ readonly kind: 'checkpoint' } & Preparation) | { readonly kind: 'paused' | 'resumed' } | Ending;

export function definitionKey(id: string): string {
  return `${DEFINITIONS_FOLDER}/${id}.json`;
}

export function runKey(
  { run }: ExportDefinition,
  ...path: ['log' | 'parts' | 'data' | 'spills', string?] | []
): string {
  return [RUNS_FOLDER, run, ...path].join('/');
}

import type { Saved } from '../operators/context.js';
import type { MorselRange } from '../operators/morsels.js';
import type { ResultColumn } from '../plan/logical.js';
import type { Plan } from '../plan/physical.js';
import type { DogearError, ErrorCode, ErrorDetails } from '../types/errors.js';
import type { Compression, FileFormatName } from './file-formats.js';

// What an export keeps in the blob store: see docs/formats.md before changing these shapes.

export const DEFINITIONS_FOLDER = 'exports/definitions';
export const RUNS_FOLDER = 'exports/runs';

/** One file for each value of a column of the result, or for each partition of a table. */
export type Split = { readonly column: string } | { readonly table: string };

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
  /** With it, the plan has one more column than the files, by which its rows are grouped. */
  readonly split?: Split;
}

/** A piece of a file. */
export interface Part {
  /** The name of a blob in the run's `data` folder, and where the part starts in it. */
  readonly blob: string;
  readonly offset: number;
  readonly rows: number;
  readonly bytes: number;
  readonly sha256: string;
}

export interface StepPart extends Part {
  /** Of the plan's last column, if the export is split. */
  readonly value?: string | null;
  /** The part's length before compression, and what the format's footer needs to know of it. */
  readonly length: number;
  readonly note?: unknown;
}

export interface ExportFile {
  readonly name: string;
  readonly value?: string | null;
  /** Null for the rows that an outer join made without the table. */
  readonly partition?: string | null;
  readonly parts: readonly Part[];
}

/** One step of a section. It has a part for each file that it found rows of, all in one blob. */
export interface PartRecord {
  readonly parts: readonly StepPart[];
  /** What breakers that run inside the step have spilled, as in a Partitionwise. */
  readonly innerBytes: number;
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
  | { readonly kind: 'succeeded'; readonly time: number; readonly files: readonly ExportFile[] }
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

import type { SqlType } from '../types/sql-type.js';
import type { CheckedRange } from './blob-store.js';

// These shapes are stored in commits and summaries: see docs/formats.md before changing them.

export interface TableColumn {
  readonly name: string;
  readonly type: SqlType;
  readonly notNull?: boolean;
}

export type Encoding = 'bits' | 'int16' | 'int32' | 'int64' | 'float32' | 'float64' | 'utf8' | 'digits';

export type BufferName = 'validity' | 'values' | 'offsets' | 'text' | 'scales';

/** The lengths of an ascending column's runs of equal values. With a `longestRun` of 1 it ascends strictly. */
export interface Runs {
  readonly firstRun: number;
  readonly longestRun: number;
}

/** Where one column of a segment lies in its file, and what is known of its values. */
export interface ColumnChunk {
  readonly encoding: Encoding;
  /** Of an int64 that holds a numeric. */
  readonly scale?: number;
  readonly buffers: Readonly<Partial<Record<BufferName, CheckedRange>>>;
  readonly nulls: number;
  readonly distinct: number;
  /** In the type's text form. Absent if every value is NULL, the text is long, or the type is not ordered as it is held. A char's have no padding. */
  readonly min?: string;
  readonly max?: string;
  /** Present if no value is NULL or less than the one before it. */
  readonly sorted?: Runs;
}

export interface Segment {
  readonly id: string;
  readonly rows: number;
  readonly columns: readonly ColumnChunk[];
  /** The whole file in base64, if it is small enough to live in its commit. */
  readonly inline?: string;
}

/** The file that `dogear serve FILE` made a table from. */
export interface TableSource {
  readonly sha256: string;
  /** Whether the rows have changed since. */
  readonly edited?: boolean;
}

export interface Table {
  /** Tells the table from an earlier or later one of the same name. */
  readonly id: string;
  readonly name: string;
  readonly columns: readonly TableColumn[];
  readonly segments: readonly Segment[];
  readonly source?: TableSource;
}

export function rowCount(table: Pick<Table, 'segments'>): number {
  return table.segments.reduce((rows, segment) => rows + segment.rows, 0);
}

export function segmentKey(id: string): string {
  return `segments/${id}.arrow`;
}

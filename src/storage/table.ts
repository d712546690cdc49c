import type { SqlType, TypeName } from '../types/sql-type.js';
import type { CheckedRange } from './blob-store.js';
import type { Index, KeyFile } from './indexes/definition.js';
import type { Partitioning } from './partitions/definition.js';
import type { Origin } from './sync.js';

// These shapes are stored in commits and summaries: see docs/formats.md before changing them.

/** Numbers the rows of a serial or identity column. Its numbers are bigints, as text. */
export interface Counter {
  readonly id: string;
  /** That of PostgreSQL's sequence. */
  readonly name: string;
  /** Absent for a serial column. */
  readonly identity?: 'always' | 'by default';
  readonly start: string;
  readonly increment: string;
  readonly min: string;
  readonly max: string;
}

export interface Check {
  readonly name: string;
  /** A condition on the table's columns, under their present names. */
  readonly sql: string;
}

export interface TableColumn {
  readonly name: string;
  readonly type: SqlType;
  readonly notNull?: boolean;
  /** An SQL expression. */
  readonly default?: string;
  readonly counter?: Counter;
  /** A file named it, so queries may spell the name in other ways. */
  readonly fromFile?: boolean;
}

/** The last two have no buffers: one value for every row, and whole numbers from the minimum on. */
export type Encoding =
  'bits' | 'int16' | 'int32' | 'int64' | 'float32' | 'float64' | 'utf8' | 'digits' | 'constant' | 'counting';

export type BufferName = 'validity' | 'values' | 'offsets' | 'text' | 'scales';

/** The lengths of an ascending column's runs of equal values. With a `longestRun` of 1 it ascends strictly. */
export interface Runs {
  readonly firstRun: number;
  readonly longestRun: number;
}

/** Where one column of a segment lies in its file, and what is known of its values, the deleted ones included. */
export interface ColumnChunk {
  readonly encoding: Encoding;
  /** Of an int64 that holds a numeric. */
  readonly scale?: number;
  readonly constant?: { readonly type: TypeName; readonly text: string | null };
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
  /** The deleted ones included. */
  readonly rows: number;
  /** One for each column that the table has now. */
  readonly columns: readonly ColumnChunk[];
  /** `rows` is a `RowSet`. */
  readonly deleted?: { readonly count: number; readonly rows: string };
  /** The id of its partition at the lowest level. */
  readonly partition?: number;
  /** By the id of the index. */
  readonly keyFiles?: Readonly<Record<string, KeyFile>>;
  /** How much of its file belongs to columns that were dropped. */
  readonly droppedBytes?: number;
  /** A merge ended it early because its rows take much memory, however small the file is. */
  readonly isFull?: true;
  /** The whole file in base64, if it is small enough to live in its commit. */
  readonly inline?: string;
}

/** The file that `dogear serve FILE` made a table from. */
export interface TableSource {
  readonly sha256: string;
  /** The options that it was read with, as JSON. */
  readonly options?: string;
  /** Whether the rows have changed since. */
  readonly edited?: boolean;
}

export interface TableDefinition {
  /** Tells the table from an earlier or later one of the same name. */
  readonly id: string;
  readonly name: string;
  readonly columns: readonly TableColumn[];
  readonly indexes: readonly Index[];
  readonly checks?: readonly Check[];
  /** The id of the index in whose order the rows are kept. */
  readonly clusteredBy?: string;
  readonly partitioning?: Partitioning;
  readonly source?: TableSource;
  readonly origin?: Origin;
  /** The id of the materialized view whose rows, or one of whose stages, it holds. */
  readonly keptFor?: string;
}

export interface Table extends TableDefinition {
  /** Set where this stands for one partition, to the name of its table. Never stored. */
  readonly partitionOf?: string;
  readonly segments: readonly Segment[];
  /** The next number of each counter that has left its start, by its id. */
  readonly counters?: Readonly<Record<string, string>>;
}

export function definitionOf(table: Table): TableDefinition {
  const definition: TableDefinition & { segments?: unknown; counters?: unknown } = { ...table };
  delete definition.segments;
  delete definition.counters;
  return definition;
}

/** For parts of the catalog. They keep their identity from one snapshot to the next, unless a summary is read between. */
export function isSameRecord(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

/** Whether rows written for the one fit the other. */
export function isDefinedAlike(a: TableDefinition | undefined, b: TableDefinition | undefined): boolean {
  return (['id', 'columns', 'indexes', 'checks', 'clusteredBy', 'partitioning', 'origin'] as const).every((key) =>
    isSameRecord(a?.[key], b?.[key]),
  );
}

export function nextNumber({ counters }: Table, { id, start }: Counter): bigint {
  return BigInt(counters?.[id] ?? start);
}

export function liveRows({ rows, deleted }: Segment): number {
  return rows - (deleted?.count ?? 0);
}

export function rowCount(table: Pick<Table, 'segments'>): number {
  return table.segments.reduce((rows, segment) => rows + liveRows(segment), 0);
}

export function storedBytes(chunks: readonly ColumnChunk[]): number {
  return chunks.flatMap(({ buffers }) => Object.values(buffers)).reduce((bytes, [, length]) => bytes + length, 0);
}

export function segmentKey(id: string): string {
  return `segments/${id}.arrow`;
}

/** The keys of a segment's blobs. */
export function filesOf({ id, inline, keyFiles = {} }: Segment): string[] {
  return [
    ...(inline === undefined ? [segmentKey(id)] : []),
    ...Object.values(keyFiles).flatMap(({ key }) => key ?? []),
  ];
}

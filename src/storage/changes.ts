import { type RowSet, withDeleted } from './delete-vector.js';
import type { PartitionEdit } from './partitions/definition.js';
import { editPartitions, inPartitionOrder } from './partitions/layout.js';
import type { Sync } from './sync.js';
import { type ColumnChunk, liveRows, type Segment, storedBytes, type Table, type TableDefinition } from './table.js';
import type { View } from './view.js';

// These shapes are stored in commits: see docs/formats.md before changing them.

export interface RowsChange {
  readonly kind: 'rows';
  readonly name: string;
  readonly added?: readonly Segment[];
  /** The added segments go before the one with this id, which may be a removed one, or else last. */
  readonly before?: string;
  /** Ids of segments. */
  readonly removed?: readonly string[];
  /** By the id of the segment, rows that were live until now. */
  readonly deleted?: Readonly<Record<string, RowSet>>;
  /** The table has the same rows as before, in other segments. */
  readonly rearranges?: true;
  /** With `rearranges`: the live rows of `added` are those of `removed`, in the order in which both are listed. */
  readonly keepsOrder?: true;
  /** It rearranges rows from one partition into another, so what reads a single partition sees a change. */
  readonly crossesPartitions?: true;
  readonly partitions?: PartitionEdit;
}

export interface AlterChange {
  readonly kind: 'alter';
  /** The table's name until now. */
  readonly name: string;
  readonly definition: TableDefinition;
  /** For each column of the definition: its position until now, or the constant chunk of one row that fills it. */
  readonly columns?: readonly (number | ColumnChunk)[];
  /** By the id of the segment. Key files are added to those that it has. */
  readonly segments?: Readonly<Record<string, Pick<Segment, 'partition' | 'keyFiles'>>>;
}

export type Change =
  | { readonly kind: 'create'; readonly definition: TableDefinition }
  /** Makes a view, or replaces it. */
  | { readonly kind: 'view'; readonly view: View }
  | { readonly kind: 'drop'; readonly name: string }
  /** Sets the next numbers of some of a table's counters. */
  | { readonly kind: 'count'; readonly name: string; readonly counters: NonNullable<Table['counters']> }
  /** Records how far the copying of another database has come. */
  | { readonly kind: 'sync'; readonly sync: Sync }
  | RowsChange
  | AlterChange;

/** Whether a reader of the table, or of one of its partitions, can get other rows after it. */
export function isVisible({ rearranges, crossesPartitions }: RowsChange): boolean {
  return !rearranges || crossesPartitions === true;
}

/** A segment whose last row is deleted leaves the table. */
export function changeRows(table: Table, change: RowsChange): Table {
  const { added = [], before, removed, deleted, rearranges, partitions } = change;
  const place = before === undefined ? table.segments.length : table.segments.findIndex(({ id }) => id === before);
  const gone = new Set(removed);
  let segments = table.segments.slice(0, place).concat(added, table.segments.slice(place));
  if (removed) segments = segments.filter(({ id }) => !gone.has(id));
  if (deleted) {
    const rowSets = new Map(Object.entries(deleted));
    segments = segments.map((segment) => {
      const rows = rowSets.get(segment.id);
      return rows === undefined ? segment : withDeleted(segment, rows);
    });
  }
  segments = segments.filter((segment) => liveRows(segment) > 0);
  const source = table.source && (rearranges ? table.source : { ...table.source, edited: true });
  if (!table.partitioning) return { ...table, segments, source };
  const partitioning = partitions ? editPartitions(table.partitioning, partitions) : table.partitioning;
  const ordered = partitions || before !== undefined ? 0 : Math.max(0, segments.length - added.length);
  return { ...table, partitioning, segments: inPartitionOrder(partitioning, segments, ordered), source };
}

export function alterTable(table: Table, { definition, columns, segments: patches = {} }: AlterChange): Table {
  const segments = table.segments.map((segment): Segment => {
    const patch = Object.hasOwn(patches, segment.id) ? patches[segment.id] : {};
    const keyFiles = Object.entries({ ...segment.keyFiles, ...patch.keyFiles }).filter(([index]) =>
      definition.indexes.some(({ id }) => id === index),
    );
    const chunks = columns?.map((source) =>
      typeof source === 'number' ? segment.columns[source] : { ...source, nulls: source.nulls * segment.rows },
    );
    const dropped = chunks ? storedBytes(segment.columns) - storedBytes(chunks) : 0;
    return {
      ...segment,
      ...patch,
      droppedBytes: (segment.droppedBytes ?? 0) + dropped || undefined,
      columns: chunks ?? segment.columns,
      keyFiles: keyFiles.length > 0 ? Object.fromEntries(keyFiles) : undefined,
    };
  });
  // The definition may be older than the first change of the rows.
  const source = table.source?.edited ? table.source : definition.source;
  return { ...definition, segments, counters: table.counters, source };
}

/** The changes that let queries read some segments as a table. They are never committed. */
export function temporaryTable(
  name: string,
  { columns, indexes = [], segments }: Pick<Table, 'columns' | 'segments'> & Partial<Pick<Table, 'indexes'>>,
): Change[] {
  return [
    { kind: 'create', definition: { id: name, name, columns, indexes } },
    { kind: 'rows', name, added: segments },
  ];
}

// These shapes are stored in commits and summaries: see docs/formats.md before changing them.

export const MINVALUE = -1;
export const MAXVALUE = 1;

/** A value in its type's text form, or one of the two beyond all values. */
export type RangeEnd = string | typeof MINVALUE | typeof MAXVALUE;

/** Keys from `from` up to but without `to`, compared as rows. A key with a NULL is in no range. */
export interface RangeBound {
  readonly kind: 'range';
  readonly from: readonly RangeEnd[];
  readonly to: readonly RangeEnd[];
}

export interface ListBound {
  readonly kind: 'list';
  readonly values: readonly (string | null)[];
}

export interface HashBound {
  readonly kind: 'hash';
  readonly modulus: number;
  readonly remainder: number;
}

/** A default partition takes the keys that no other of its level does. */
export type Bound = RangeBound | ListBound | HashBound | { readonly kind: 'default' };

export interface Partition {
  /** Unique in its table. */
  readonly id: number;
  /** Shares one namespace with tables and views. */
  readonly name: string;
  readonly bound: Bound;
  /** Without it the partition is a leaf, which alone can hold segments. */
  readonly level?: Level;
}

/** How partitions are made for keys that have none: one for each value of a list, or for each step of a range. */
export type Automatic =
  | { readonly kind: 'value' }
  | { readonly kind: 'months'; readonly months: number }
  /** Ranges start at `origin` plus multiples of `step`. Both are decimals, in days or microseconds for times. */
  | { readonly kind: 'step'; readonly step: string; readonly origin: string };

/** One division of a table or partition. */
export interface Level {
  readonly method: 'range' | 'list' | 'hash';
  /** Positions in the table. A list has one. */
  readonly columns: readonly number[];
  /** In the order of their bounds, the default last. */
  readonly partitions: readonly Partition[];
  readonly automatic?: Automatic;
}

/** The second level that each new partition of the first gets. */
export interface Template extends Omit<Level, 'partitions'> {
  /** How many hash partitions. */
  readonly count?: number;
}

/** The foreign key of a table whose every row lies in the partition of its parent row. */
export interface Reference {
  /** The parent's id. */
  readonly table: string;
  /** The name of the constraint. */
  readonly name: string;
  /** Positions in this table, one for each column of the parent's primary key. */
  readonly columns: readonly number[];
  readonly onDelete: 'refuse' | 'cascade';
}

export interface Partitioning extends Level {
  readonly template?: Template;
  /** If set, the partitions have the ids, bounds and order of the parent's, and no level has any `columns`. */
  readonly follows?: Reference;
}

export interface Addition {
  /** The id of the partition whose level it joins, if not the table's. */
  readonly under?: number;
  /** Its place in that level, once the additions before it are made. */
  readonly at: number;
  readonly partition: Partition;
}

/** What one commit does to a table's partitions. The dropped ones go first, so an id can be given a new shape. */
export interface PartitionEdit {
  readonly dropped?: readonly number[];
  readonly added?: readonly Addition[];
  /** Replaces the table's. */
  readonly template?: Template;
}

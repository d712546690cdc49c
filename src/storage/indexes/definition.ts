import type { SortKey } from '../../vector/sort.js';
import type { CheckedRange } from '../blob-store.js';

// These shapes are stored in commits and summaries: see docs/formats.md before changing them.

export interface Index {
  /** Stays when the index is renamed. */
  readonly id: string;
  readonly name: string;
  /** Their columns are positions in the table. */
  readonly keys: readonly SortKey[];
  readonly unique?: boolean;
  /** Set if a constraint made the index. */
  readonly constraint?: 'primary key' | 'unique';
  /** Made for materialized views, and dropped once none needs it. */
  readonly forViews?: true;
}

/** The values of a key's columns, as they are compared, in their types' text forms. */
export type KeyText = readonly (string | null)[];

/** One segment's stored rows in the order of one index. Ties are in the order of the segment. */
export interface KeyFile {
  /** No key comes before the first or after the last. They are keys of the segment, unless long text was cut. */
  readonly first: KeyText;
  readonly last: KeyText;
  /** Whether two rows have the same key, with no NULL in it. */
  readonly repeats?: true;
  /** The segment itself is in the order of the index. */
  readonly inOrder?: true;
  /** Its blob. There is none if the keys are quickly made from the segment's columns. */
  readonly key?: string;
  readonly range?: CheckedRange;
}

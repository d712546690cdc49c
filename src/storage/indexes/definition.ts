import type { SortKey } from '../../vector/sort.js';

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
}

/** One segment's rows in the order of one index. */
export interface KeyFile {
  /** Its blob, if it has one. */
  readonly key?: string;
}

// These shapes are stored in commits and summaries: see docs/formats.md before changing them.

export interface Partitioning {
  readonly method: 'range' | 'list' | 'hash';
  /** Positions in the table. */
  readonly columns: readonly number[];
}

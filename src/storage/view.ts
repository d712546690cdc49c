import type { TableColumn } from './table.js';

// These shapes are stored in commits and summaries: see docs/formats.md before changing them.

/** A table or view that a view's query names. It can gain columns later, which that query must not see. */
export interface ViewSource {
  readonly name: string;
  readonly columnCount: number;
}

/** A query under a name. It is bound again whenever it is read. */
export interface View {
  readonly name: string;
  readonly columns: readonly TableColumn[];
  /** The statement that made it. */
  readonly sql: string;
  readonly sources: readonly ViewSource[];
}

import type { TableColumn } from './table.js';

// These shapes are stored in commits and summaries: see docs/formats.md before changing them.

export interface SourceColumn {
  /** As it was when the view was made. */
  readonly name: string;
  readonly fromFile?: boolean;
  /** The query reads it, so it must keep its type and cannot be dropped. */
  readonly used?: boolean;
  readonly dropped?: true;
}

/** A table or view that a view's query names. That query goes on seeing it as it was, whatever is renamed or added. */
export interface ViewSource {
  readonly name: string;
  /** Its name in the query. */
  readonly written: string;
  /** Those that are not dropped are its first columns now. */
  readonly columns: readonly SourceColumn[];
  /** The query groups by its primary key and reads other columns. */
  readonly usesPrimaryKey?: true;
}

/** A query under a name. It is bound again whenever it is read. */
export interface View {
  readonly name: string;
  readonly columns: readonly TableColumn[];
  /** The statement that made it. */
  readonly sql: string;
  readonly sources: readonly ViewSource[];
}

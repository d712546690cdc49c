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

/** A query under a name. Unless it is materialized, it is bound again whenever it is read. */
export interface View {
  readonly name: string;
  readonly columns: readonly TableColumn[];
  /** The statement that made it. */
  readonly sql: string;
  readonly sources: readonly ViewSource[];
  /** If set, a table of the same name has its rows. `layout` tells what the tables of its stages hold. */
  readonly materialized?: { readonly id: string; readonly layout?: string };
}

export type MaterializedView = Required<View>;

export function isMaterialized(view: View): view is MaterializedView {
  return view.materialized !== undefined;
}

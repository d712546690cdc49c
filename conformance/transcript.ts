import type { Row } from '../test/support/engine.js';

export interface Column {
  readonly name: string;
  readonly type: string;
}

export interface Result {
  readonly columns: readonly Column[];
  readonly rows: readonly Row[];
}

/** The next `count` rows of an answer are some of `rows`, in any order. */
export interface Tie {
  readonly count: number;
  readonly rows: readonly Row[];
}

export interface Expectation extends Result {
  readonly ties: readonly Tie[];
  /** Answers beyond `ties` that PostgreSQL gave when its input came in another order. */
  readonly others?: readonly (readonly Row[])[];
  /** From a system with other names and types, whose quotients are floats. Only the values count. */
  readonly isForeign?: boolean;
}

export interface Table {
  readonly name: string;
  /** The statements that create it and its indexes. */
  readonly sql: string;
  readonly csv: { readonly text: string } | { readonly file: string };
}

export interface View {
  readonly name: string;
  readonly sql: string;
}

export interface Query {
  /** A line of the file, or the number of a TPC query. */
  readonly place: number;
  readonly sql: string;
  /** For each table that it names, the place of its contents in `Transcript.tables`, or null if it does not exist. */
  readonly tables: readonly (readonly [name: string, version: number | null])[];
  /** Each after those that it reads. */
  readonly views: readonly View[];
  readonly verdict: Expectation | { readonly rejected: string } | { readonly outOfScope: string };
}

/** All that it takes to check one corpus file with no other database running. */
export interface Transcript {
  readonly tables: readonly Table[];
  readonly queries: readonly Query[];
}

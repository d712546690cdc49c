import type { Expression } from '../expressions/expression.js';
import type { Index } from '../storage/indexes/definition.js';
import type { KeyConditions } from '../storage/indexes/key-ranges.js';

/** The rows of a table that have certain keys in an index. */
export interface KeySearch extends KeyConditions {
  readonly index: Index;
  /** An estimate. */
  readonly rows: number;
}

/** How a logical scan uses an index. */
export interface IndexedAccess {
  readonly search: KeySearch;
  /** The conjuncts of the filter above the scan that every such row passes. */
  readonly served: readonly Expression[];
  /** If set, the rows come in the order of the index, and about so many will be read. Otherwise in that of the table. */
  readonly wanted?: number;
}

/** How a join finds the matches of a left row in the table of its right side. */
export interface JoinLookup<Key> {
  readonly index: Index;
  /** Values of the left row, for the first columns of the index. In a `nullSafe` one NULL matches NULL. */
  readonly keys: readonly { readonly value: Key; readonly nullSafe: boolean }[];
  /** Whether every row with those keys is a match. */
  readonly isExact: boolean;
  /** A step holds segments with about so many rows in all, or else one. */
  readonly heldRows: number;
}

import type { Column } from '../../vector/column.js';

/** `first` and `concatenation` follow the order of the rows, so their partial results must merge in that order too. */
export type AccumulatorKind =
  | 'count'
  | 'exact sum'
  | 'real sum'
  | 'double sum'
  | 'min'
  | 'max'
  | 'first'
  | 'concatenation'
  | 'square sum'
  | 'moments'
  | 'bit and'
  | 'bit or'
  | 'bit xor';

/** A running value for each group. */
export interface Accumulator {
  /** Takes in one value per row; there are now `groupCount` groups. The caller has left out the NULLs. */
  add(values: Column, groups: Int32Array, groupCount: number): void;
  /** A group that got no value has NULL, or a count of 0. */
  finish(groupCount: number): Column;
  readonly bytes: number;
}

/** The accumulator that merges the results of several of this kind. */
export function mergeKind(kind: AccumulatorKind): AccumulatorKind {
  return kind === 'count' || kind === 'square sum' ? 'exact sum' : kind;
}

/** These give the same result for rows, or partial results, in any order. */
export const ORDERLESS: readonly AccumulatorKind[] = ['count', 'exact sum', 'min', 'max'];

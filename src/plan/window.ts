import type { Expression } from '../expressions/expression.js';
import type { AccumulatorKind } from '../functions/accumulators/accumulator.js';
import type { TypeName } from '../types/sql-type.js';
import { type Attribute, newId, type Ordering, reference } from './attribute.js';

/** One end of a frame. */
export type FrameBound =
  /** The edge of the partition, or of the row's peer group. */
  | { readonly kind: 'partition' | 'peers' }
  /** So many rows or peer groups away: a double, which is negative for PRECEDING. */
  | { readonly kind: 'rows' | 'groups'; readonly offset: Expression }
  /** Where the rows' `position`, a number that orders as their key does, passes the current row's `limit`. */
  | { readonly kind: 'range'; readonly position: Expression; readonly limit: Expression };

export interface Frame {
  readonly start: FrameBound;
  readonly end: FrameBound;
  readonly exclude?: 'row' | 'group' | 'ties';
}

export const WHOLE_PARTITION: Frame = { start: { kind: 'partition' }, end: { kind: 'partition' } };

export type Ranking = 'row_number' | 'rank' | 'dense_rank' | 'percent_rank' | 'cume_dist' | 'ntile';

/** A window function. Its expressions read only columns of the window's input. */
export type WindowComputation = { readonly type: TypeName; readonly args: readonly Expression[] } & (
  | { readonly name: Ranking }
  | { readonly name: 'lag' | 'lead' }
  | { readonly name: 'first_value' | 'last_value' | 'nth_value'; readonly frame: Frame }
  /** One part of an aggregate. Only count(*) has no argument. */
  | { readonly name: 'aggregate'; readonly kind: AccumulatorKind; readonly frame: Frame }
);

export type WindowCall = WindowComputation & Attribute;

export function numbering(name: 'row_number' | 'rank'): WindowCall {
  return { id: newId(), type: 'bigint', name, args: [] };
}

/** How many rows of the whole partition have a value in the column. */
export function partitionCount(column: Attribute): WindowCall {
  const args = [reference(column)];
  return { id: newId(), type: 'bigint', name: 'aggregate', kind: 'count', args, frame: WHOLE_PARTITION };
}

/** The order in which a window reads its rows. */
export function sortKeysOf(window: { partition: readonly number[]; order: readonly Ordering[] }): Ordering[] {
  return [...window.partition.map((id) => ({ id, descending: false, nullsFirst: false })), ...window.order];
}

export function mapCall<Call extends WindowComputation>(
  call: Call,
  change: (expression: Expression) => Expression,
): Call {
  const mapBound = (bound: FrameBound): FrameBound => {
    if (bound.kind === 'range') return { ...bound, position: change(bound.position), limit: change(bound.limit) };
    return 'offset' in bound ? { ...bound, offset: change(bound.offset) } : bound;
  };
  const args = call.args.map(change);
  if (!('frame' in call)) return { ...call, args };
  return { ...call, args, frame: { ...call.frame, start: mapBound(call.frame.start), end: mapBound(call.frame.end) } };
}

export function expressionsOfCall(call: WindowComputation): Expression[] {
  const found: Expression[] = [];
  mapCall(call, (expression) => (found.push(expression), expression));
  return found;
}

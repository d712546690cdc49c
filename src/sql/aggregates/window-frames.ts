import type * as pg from 'libpg-query';
import { type Expression, isTrue, literal } from '../../expressions/expression.js';
import { evaluateConstant } from '../../expressions/kernel.js';
import { CLOCK_PART, FRAME_LIMIT, FRAME_OFFSET, HAS_MONTHS, MICROSECONDS } from '../../functions/windows.js';
import type { Frame, FrameBound } from '../../plan/window.js';
import { sqlError, unsupported } from '../../types/errors.js';
import type { TypeName } from '../../types/sql-type.js';
import { when } from '../scalars/terms.js';
import { canCoerce, coerce, coerceArgument } from '../typing/coercion.js';
import { callFunction, callOperator } from '../typing/overloads.js';

/** The bits of the parser's `frameOptions`. Each bit about the end is twice the one about the start. */
const OPTIONS = {
  written: 0x1,
  range: 0x2,
  rows: 0x4,
  currentRow: 0x200,
  preceding: 0x800,
};
const EXCLUSIONS = [
  ['row', 0x8000],
  ['group', 0x10000],
  ['ties', 0x20000],
] as const;

export interface OrderKey {
  readonly value: Expression;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

/** A frame before the columns that it reads have ids. `input` gives what stands for a value of the window's input. */
export type FramePlan = (input: (value: Expression) => Expression) => Frame;

/** For each type that RANGE can measure: the type of its offsets. */
const OFFSET_TYPES: Partial<Record<TypeName, TypeName>> = {
  smallint: 'bigint',
  integer: 'bigint',
  bigint: 'bigint',
  numeric: 'numeric',
  real: 'double precision',
  'double precision': 'double precision',
  date: 'interval',
  timestamp: 'interval',
  timestamptz: 'interval',
  time: 'interval',
  interval: 'interval',
};

export function hasFrameClause({ frameOptions = 0 }: pg.WindowDef): boolean {
  return (frameOptions & OPTIONS.written) !== 0;
}

function onNumberLine(value: Expression): Expression {
  const offsets = OFFSET_TYPES[value.type];
  if (offsets !== 'interval') return coerce(value, offsets === 'bigint' ? 'numeric' : (offsets as TypeName));
  return callFunction(MICROSECONDS, [value.type === 'date' ? coerce(value, 'timestamp') : value]);
}

/** An offset as a number with a sign. It raises an error if the offset is NULL or negative. */
function distance(size: Expression, subtracts: boolean): Expression {
  const checked = callFunction(FRAME_OFFSET, [size]);
  return subtracts ? callOperator('-', checked) : checked;
}

/** `isLower` tells whether the frame lies above the limit. */
function rangeBound(key: Expression, offset: Expression, subtracts: boolean, isLower: boolean): FrameBound {
  const position = onNumberLine(key);
  const step = distance(key.type === 'time' ? callFunction(CLOCK_PART, [offset]) : onNumberLine(offset), subtracts);
  const addsPlainly = step.kind === 'literal' && step.type === 'numeric' && Number.isFinite(Number(step.text));
  const endless = coerce(literal(isLower ? '-Infinity' : 'Infinity', 'unknown'), position.type);
  const limit = addsPlainly ? callOperator('+', position, step) : callFunction(FRAME_LIMIT, [position, step, endless]);
  if (!['date', 'timestamp', 'timestamptz'].includes(key.type)) return { kind: 'range', position, limit };

  const hasMonths = callFunction(HAS_MONTHS, [offset]);
  if (hasMonths.kind === 'literal' && !isTrue(hasMonths)) return { kind: 'range', position, limit };
  const byCalendar = onNumberLine(callOperator(subtracts ? '-' : '+', key, offset));
  const isValid = callOperator('=', step, step);
  return { kind: 'range', position, limit: when(hasMonths, when(isValid, byCalendar), limit) };
}

function rangeOffset(offset: Expression, order: readonly OrderKey[]): Expression {
  if (order.length !== 1) throw sqlError('windowing_error', 'RANGE with an offset needs exactly one ORDER BY column');
  const { type } = order[0].value;
  const wanted = OFFSET_TYPES[type];
  if (!wanted) throw unsupported(`RANGE with an offset on a column of type ${type}`);
  if (!canCoerce(offset.type, wanted)) {
    throw unsupported(`RANGE with an offset of type ${offset.type} on a column of type ${type}`, {
      hint: `Cast the offset to ${wanted}.`,
    });
  }
  return coerce(offset, wanted);
}

export function bindFrame(
  { frameOptions = 0, startOffset, endOffset }: pg.WindowDef,
  order: readonly OrderKey[],
  bindOffset: (node: pg.Node, clause: string) => Expression,
): FramePlan {
  const unit = frameOptions & OPTIONS.range ? 'range' : frameOptions & OPTIONS.rows ? 'rows' : 'groups';
  if (unit === 'groups' && order.length === 0) throw sqlError('windowing_error', 'GROUPS needs an ORDER BY clause');
  const clause = unit.toUpperCase();

  const bindBound = (node: pg.Node | undefined, isEnd: boolean): ((input: Parameters<FramePlan>[0]) => FrameBound) => {
    const has = (option: number) => (frameOptions & (isEnd ? option * 2 : option)) !== 0;
    if (!node && !has(OPTIONS.currentRow)) return () => ({ kind: 'partition' });
    if (!node)
      return () => (unit === 'rows' ? { kind: unit, offset: literal(0, 'double precision') } : { kind: 'peers' });
    const given = bindOffset(node, clause);
    const offset = unit === 'range' ? rangeOffset(given, order) : coerceArgument(given, 'bigint', clause);
    // PostgreSQL raises these errors even where there are no rows.
    if (offset.kind === 'literal' && (unit !== 'range' || offset.text === null)) {
      evaluateConstant(distance(onNumberLine(offset), false));
    }
    const precedes = has(OPTIONS.preceding);
    return (input) => {
      if (unit !== 'range')
        return { kind: unit, offset: distance(coerce(input(offset), 'double precision'), precedes) };
      const [{ value, descending }] = order;
      return rangeBound(input(value), input(offset), precedes !== descending, isEnd === descending);
    };
  };

  const [start, end] = [bindBound(startOffset, false), bindBound(endOffset, true)];
  const exclude = EXCLUSIONS.find(([, bit]) => frameOptions & bit)?.[0];
  return (input) => ({ start: start(input), end: end(input), ...(exclude && { exclude }) });
}

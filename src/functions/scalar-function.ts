import type { Emitter, NarrowOperand, Operand } from '../codegen/emitter.js';
import type { TypeName, Value } from '../types/sql-type.js';

/**
 * One overload of a function, operator or cast. A NULL argument gives NULL without running it. It needs `inline`,
 * `body` or both: a kernel uses `inline` where that accepts the forms of the arguments, and `body` otherwise.
 */
export interface ScalarFunction {
  readonly name: string;
  readonly args: readonly TypeName[];
  readonly returns: TypeName;
  /** Writes the work into the kernel's loop, or returns undefined without writing anything. */
  readonly inline?: (emit: Emitter, args: readonly Operand[]) => Operand | undefined;
  readonly body?: (...args: never[]) => Value;
  /** Set on an overload that exists only so that PostgreSQL's choice of it is refused, not replaced by another. */
  readonly missingFeature?: string;
}

/** An `inline` for exact arguments, which applies while all are narrow. */
export function whenNarrow(
  inline: (emit: Emitter, args: readonly NarrowOperand[]) => Operand | undefined,
): NonNullable<ScalarFunction['inline']> {
  return (emit, args) => (args.every((arg) => arg.form === 'narrow') ? inline(emit, args) : undefined);
}

export const FLOAT_PAIRS = [
  ['real', 'real'],
  ['real', 'double precision'],
  ['double precision', 'real'],
  ['double precision', 'double precision'],
] as const;

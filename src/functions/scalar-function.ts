import type { Emitter, NarrowOperand, Operand } from '../codegen/emitter.js';
import type { TypeName, Value } from '../types/sql-type.js';
import type { Signature } from './signature.js';

/**
 * One overload of a function, operator or cast. It needs `inline`, `body` or both: a kernel uses `inline` where that
 * accepts the forms of the arguments, and `body` otherwise. Its result depends on its arguments alone.
 */
export interface ScalarFunction extends Signature {
  readonly returns: TypeName;
  /** Writes the work into the kernel's loop, or returns undefined without writing anything. */
  readonly inline?: (emit: Emitter, args: readonly Operand[]) => Operand | undefined;
  readonly body?: (...args: never[]) => Value | null;
  /**
   * By default a NULL argument gives NULL without running the function, and nothing else does. With `result`, `body` may
   * return null. With `both`, it is also given null for each NULL argument.
   */
  readonly nulls?: 'result' | 'both';
  /** Set on an overload that exists only so that PostgreSQL's choice of it is refused, not replaced by another. */
  readonly missingFeature?: string;
}

/** An `inline` for exact arguments, which applies while all are narrow. */
export function whenNarrow(
  inline: (emit: Emitter, args: readonly NarrowOperand[]) => Operand | undefined,
): NonNullable<ScalarFunction['inline']> {
  return (emit, args) => (args.every((arg) => arg.form === 'narrow') ? inline(emit, args) : undefined);
}

/** The same overloads under another name. */
export function alias(name: string, overloads: readonly ScalarFunction[]): ScalarFunction[] {
  return overloads.map((overload) => ({ ...overload, name, summary: `The same as \`${overload.name}\`.` }));
}

export const FLOAT_PAIRS = [
  ['real', 'real'],
  ['real', 'double precision'],
  ['double precision', 'real'],
  ['double precision', 'double precision'],
] as const;

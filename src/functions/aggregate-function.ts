import type { TypeName } from '../types/sql-type.js';
import type { AccumulatorKind } from './accumulators/accumulator.js';
import type { Signature } from './signature.js';

/** An expression, which only the binder can look into. */
export interface Term {
  readonly type: TypeName;
}

/** What an aggregate is written in. Terms over the rows go into `part`; the result is a term over the parts. */
export interface Terms {
  /** A running value over the rows for which `argument` is not NULL. By default it has the argument's type. */
  part(kind: AccumulatorKind, argument: Term, type?: TypeName): Term;
  /** A function or operator, with implicit casts. */
  call(name: string, ...args: Term[]): Term;
  cast(value: Term, type: TypeName): Term;
  constant(text: string | null, type: TypeName): Term;
  isNull(value: Term): Term;
  /** `otherwise` is NULL by default. */
  when(condition: Term, value: Term, otherwise?: Term): Term;
  coalesce(...choices: Term[]): Term;
}

/** One overload of an aggregate. The same record serves GROUP BY and windows. */
export interface AggregateFunction extends Signature {
  readonly define: (terms: Terms, ...args: Term[]) => Term;
}

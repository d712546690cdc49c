import type { AggregateFunction } from './aggregate-function.js';
import type { ScalarFunction } from './scalar-function.js';
import type { SetFunction } from './set-function.js';
import type { WindowFunction } from './window-function.js';

/** The functions of one subject: a section of the reference page. */
export interface FunctionGroup {
  readonly title: string;
  readonly scalars?: readonly ScalarFunction[];
  readonly aggregates?: readonly AggregateFunction[];
  readonly sets?: readonly SetFunction[];
  readonly windows?: readonly WindowFunction[];
}

import type { TypeName } from '../types/sql-type.js';
import type { Signature } from './signature.js';

/** One overload of a function that needs OVER. The Window operator knows each by its name. */
export interface WindowFunction extends Signature {
  readonly returns: TypeName;
}

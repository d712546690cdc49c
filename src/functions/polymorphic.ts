import { arrayOf, ELEMENT_TYPES, type ElementType, type TypeName } from '../types/sql-type.js';
import type { Placeholder, Signature } from './signature.js';

function concrete(declared: TypeName | Placeholder, element: ElementType): TypeName {
  if (declared === 'anyarray' || declared === 'anycompatiblearray') return arrayOf(element);
  return declared === 'anyelement' || declared === 'anycompatible' ? element : declared;
}

export interface Declaration extends Omit<Signature, 'args' | 'generic'> {
  readonly args: readonly (TypeName | Placeholder)[];
}

/** One overload for each element type. `instance` gives the rest of its record. */
export function polymorphic<Rest>(
  { name, args, variadic, summary }: Declaration,
  instance: (element: ElementType) => Rest,
  elements = ELEMENT_TYPES,
): (Signature & Rest)[] {
  return elements.map((element, at) => ({
    name,
    args: args.map((declared) => concrete(declared, element)),
    variadic,
    generic: { args, element },
    summary: at === 0 ? summary : undefined,
    ...instance(element),
  }));
}

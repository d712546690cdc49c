import type { Placeholder, Signature } from '../../functions/signature.js';
import { sqlError } from '../../types/errors.js';
import { type TypeName, TYPES } from '../../types/sql-type.js';
import { canCoerce, commonType } from './coercion.js';

// A polymorphic function has one overload for each element type. These rules pick the one that a call means.

export function placeholderAt({ generic }: Signature, position: number): Placeholder | undefined {
  const declared = generic?.args[Math.min(position, generic.args.length - 1)];
  return declared?.startsWith('any') ? (declared as Placeholder) : undefined;
}

/** Whether the overload is not polymorphic, or is the instance for these argument types. */
export function isInstanceFor(overload: Signature, types: readonly TypeName[]): boolean {
  if (!overload.generic) return true;
  const { element } = overload.generic;
  const elements: { type: TypeName }[] = [];
  for (const [at, type] of types.entries()) {
    const placeholder = placeholderAt(overload, at);
    if (!placeholder || type === 'unknown') continue;
    const implied = placeholder.endsWith('array') ? TYPES[type].element : type;
    if (!implied || !(placeholder.startsWith('anycompatible') ? canCoerce(implied, element) : implied === element)) {
      return false;
    }
    elements.push({ type: implied });
  }
  return commonType(elements) === element;
}

/** Untyped literals alone make `anycompatible` text, but leave the other placeholders open. */
export function checkDetermined(overload: Signature, types: readonly TypeName[]): void {
  const exact = types.filter((_, at) => /^any(element|array)$/.test(placeholderAt(overload, at) ?? ''));
  if (exact.length === 0 || exact.some((type) => type !== 'unknown')) return;
  throw sqlError('datatype_mismatch', 'could not determine polymorphic type because input has type unknown', {
    hint: 'Add a cast, such as $1::integer[].',
  });
}

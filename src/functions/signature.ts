import type { TypeName } from '../types/sql-type.js';

/** What the binder needs to choose an overload, and the reference page to list it. */
export interface Signature {
  readonly name: string;
  readonly args: readonly TypeName[];
  /**
   * The last argument may come any number of times, or not at all. With `through`, each may be of any type, and first
   * passes through the function of that name.
   */
  readonly variadic?: { readonly through?: string };
  /** One sentence for the reference page. An overload without one is internal, or covered by another of its name. */
  readonly summary?: string;
}

/** The types that an overload wants of `count` arguments, if it takes that many. */
export function wantedTypes({ args, variadic }: Signature, count: number): readonly TypeName[] | undefined {
  if (!variadic) return count === args.length ? args : undefined;
  if (count < args.length - 1) return undefined;
  return Array.from({ length: count }, (_, at) => args[Math.min(at, args.length - 1)]);
}

import type { ElementType, TypeName } from '../types/sql-type.js';

/**
 * Stands for a type that each call decides. The `anycompatible` arguments of a call are cast to a common element type;
 * the other two must agree as they are.
 */
export type Placeholder = 'anyelement' | 'anyarray' | 'anycompatible' | 'anycompatiblearray';

/** What the binder needs to choose an overload, and the reference page to list it. */
export interface Signature {
  readonly name: string;
  readonly args: readonly TypeName[];
  /**
   * The last argument may come any number of times, or not at all. With `through`, each may be of any type, and first
   * passes through the function of that name.
   */
  readonly variadic?: { readonly through?: string };
  /** Set on the instance for one `element` type of a polymorphic function, whose declared arguments are `args`. */
  readonly generic?: { readonly args: readonly (TypeName | Placeholder)[]; readonly element: ElementType };
  /** Lets a call give the arguments by name. A default is in its type's text form. One overload of a name may have this. */
  readonly parameters?: readonly { readonly name: string; readonly default: string }[];
  /** One sentence for the reference page. An overload without one is internal, or covered by another of its name. */
  readonly summary?: string;
}

/** The types that an overload wants of `count` arguments, if it takes that many. */
export function wantedTypes({ args, variadic }: Signature, count: number): readonly TypeName[] | undefined {
  if (!variadic) return count === args.length ? args : undefined;
  if (count < args.length - 1) return undefined;
  return Array.from({ length: count }, (_, at) => args[Math.min(at, args.length - 1)]);
}

/** An overload, and one more for each of the optional arguments that may follow its own. */
export function withOptional<T extends Signature>(overload: T, optional: readonly TypeName[]): T[] {
  return [
    overload,
    ...optional.map((_, at) => ({ ...overload, args: [...overload.args, ...optional.slice(0, at + 1)] })),
  ];
}

import { limitError, quoted, sqlError, unsupported } from '../../../types/errors.js';
import type { CharacterSet } from './characters.js';

export type Boundary =
  'start' | 'end' | 'line start' | 'line end' | 'word start' | 'word end' | 'word edge' | 'no edge';

export type Preference = 'longest' | 'shortest' | undefined;

export interface Repeat {
  readonly kind: 'repeat';
  readonly body: Pattern;
  readonly min: number;
  readonly max: number;
  /** `{m}` has none of its own. */
  readonly prefers: Preference;
}

export type Pattern =
  | { readonly kind: 'set'; readonly set: CharacterSet }
  | { readonly kind: 'boundary'; readonly boundary: Boundary }
  | { readonly kind: 'sequence' | 'choice'; readonly parts: readonly Pattern[] }
  | { readonly kind: 'capture'; readonly body: Pattern; readonly number: number }
  | Repeat;

export interface Options {
  readonly ignoresCase?: boolean;
  /** `.` and `[^x]` do not match a newline. */
  readonly stopsAtLines?: boolean;
  /** `^` and `$` match at each line. */
  readonly anchorsAtLines?: boolean;
  readonly isLiteral?: boolean;
  /** White space and comments are ignored. */
  readonly isExpanded?: boolean;
}

const FLAGS: Readonly<Record<string, Options | undefined>> = {
  c: { ignoresCase: false },
  i: { ignoresCase: true },
  m: { stopsAtLines: true, anchorsAtLines: true },
  n: { stopsAtLines: true, anchorsAtLines: true },
  p: { stopsAtLines: true, anchorsAtLines: false },
  s: { stopsAtLines: false, anchorsAtLines: false },
  w: { stopsAtLines: false, anchorsAtLines: true },
  q: { isLiteral: true },
  t: { isExpanded: false },
  x: { isExpanded: true },
};

export function invalidPattern(reason: string): Error {
  return sqlError('invalid_regular_expression', `invalid regular expression: ${reason}`);
}

export function tooComplex(): Error {
  return limitError('statement_too_complex', 'the regular expression is too complex');
}

/** Later flags override earlier ones. `embedded` ones come from the pattern itself. */
export function readFlags(flags: string, embedded = false): Options {
  const options = {};
  for (const flag of flags) {
    if (flag === 'b' || flag === 'e') throw unsupported(`the regular expression flag ${quoted(flag)}`);
    if (!FLAGS[flag]) {
      const message = `invalid regular expression option: ${quoted(flag)}`;
      throw sqlError(embedded ? 'invalid_regular_expression' : 'invalid_parameter_value', message);
    }
    Object.assign(options, FLAGS[flag]);
  }
  return options;
}

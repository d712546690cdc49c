import type { Pattern, Preference } from './syntax.js';

export interface Traits {
  /** That of the first part that has one. A choice always prefers the longest match. */
  readonly prefers: Preference;
  /** It holds a capture, or parts with opposite preferences, so it matters how its text is shared among them. */
  readonly isDivided: boolean;
}

const PLAIN: Traits = { prefers: undefined, isDivided: false };
const known = new WeakMap<Pattern, Traits>();

export function combined(first: Traits, second: Traits): Traits {
  const prefers = first.prefers ?? second.prefers;
  return { prefers, isDivided: first.isDivided || second.isDivided || prefers !== (second.prefers ?? prefers) };
}

function compute(pattern: Pattern): Traits {
  switch (pattern.kind) {
    case 'set':
    case 'boundary':
      return PLAIN;
    case 'capture':
      return { ...traitsOf(pattern.body), isDivided: true };
    case 'repeat':
      return pattern.max === 0 ? PLAIN : combined({ ...PLAIN, prefers: pattern.prefers }, traitsOf(pattern.body));
    case 'sequence':
      return pattern.parts.map(traitsOf).reduce(combined, PLAIN);
    case 'choice':
      return pattern.parts.map(traitsOf).reduce(combined, { ...PLAIN, prefers: 'longest' });
  }
}

export function traitsOf(pattern: Pattern): Traits {
  let traits = known.get(pattern);
  if (!traits) known.set(pattern, (traits = compute(pattern)));
  return traits;
}

import { sqlError } from './errors.js';
import { advance } from './text.js';

// char(n) is held with its padding, which comparisons and casts to text ignore.

export function withoutPadding(text: string): string {
  let end = text.length;
  while (end > 0 && text.charCodeAt(end - 1) === 0x20) end--;
  return text.slice(0, end);
}

/** Pads or cuts to `length` characters. Only a cast may cut off anything but spaces. */
export function fitCharacter(text: string, length: number, explicit: boolean): string {
  const end = advance(text, 0, length);
  if (!explicit && /[^ ]/.test(text.slice(end))) {
    throw sqlError('string_data_right_truncation', `value too long for type character(${length})`);
  }
  const surrogatePairs = text.slice(0, end).match(/[\ud800-\udbff]/g)?.length ?? 0;
  return text.slice(0, end).padEnd(length + surrogatePairs);
}

import { limitError, sqlError } from './errors.js';
import { LIMITS } from './limits.js';

/** Refuses what PostgreSQL's text cannot hold. Sort keys rely on the absence of NUL. */
export function checkedText(text: string): string {
  if (text.includes('\0')) throw sqlError('character_not_in_repertoire', 'text cannot contain the NUL character');
  if (!text.isWellFormed()) throw sqlError('character_not_in_repertoire', 'text contains half of a surrogate pair');
  return text;
}

/** Call it with the length that a computed text would have, before building that. */
export function checkTextLength(length: number): void {
  if (length <= LIMITS.recordBytes) return;
  throw limitError('program_limit_exceeded', `a text value would be longer than ${LIMITS.recordBytes} bytes`);
}

function isSpace(code: number): boolean {
  return code === 0x20 || (code >= 0x09 && code <= 0x0d);
}

/** PostgreSQL reads a value past ASCII white space only. JavaScript's `trim` takes more. */
export function trimSpace(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && isSpace(text.charCodeAt(start))) start++;
  while (start < end && isSpace(text.charCodeAt(end - 1))) end--;
  return text.slice(start, end);
}

/** Orders by code point, as UTF-8 bytes do. JavaScript's own order differs beyond U+FFFF. */
export function compareText(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** The index in `text` that lies `characters` code points after `from`, or its end. */
export function advance(text: string, from: number, characters: number): number {
  let at = from;
  for (let left = characters; left > 0 && at < text.length; left--) {
    at += (text.charCodeAt(at) & 0xfc00) === 0xd800 ? 2 : 1;
  }
  return at;
}

export function characterCount(text: string): number {
  let count = text.length;
  for (let at = 0; at < text.length; at++) if ((text.charCodeAt(at) & 0xfc00) === 0xd800) count--;
  return count;
}

/** Coerces to varchar(length). Only a cast may cut off anything but spaces. */
export function fitText(text: string, length: number, explicit: boolean): string {
  if (text.length <= length) return text;
  const end = advance(text, 0, length);
  if (!explicit && /[^ ]/.test(text.slice(end))) {
    throw sqlError('string_data_right_truncation', `value too long for type character varying(${length})`);
  }
  return text.slice(0, end);
}

/** As many whole characters from the start as fit into `bytes` of UTF-8. */
export function clipped(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

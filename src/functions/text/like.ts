import { js } from '../../codegen/code.js';
import { byteRange } from '../../codegen/emitter.js';
import { sqlError } from '../../types/errors.js';
import type { ScalarFunction } from '../scalar-function.js';

const PERCENT = 0x25;
const UNDERSCORE = 0x5f;
const BACKSLASH = 0x5c;

function lowerAscii(byte: number): number {
  return byte >= 0x41 && byte <= 0x5a ? byte + 0x20 : byte;
}

function afterCharacter(text: Buffer, from: number, end: number): number {
  let at = from + 1;
  while (at < end && (text[at] & 0xc0) === 0x80) at++;
  return at;
}

/** On a mismatch only the latest `%` takes one more character, so the time is at most text × pattern. */
function like(text: Buffer, start: number, end: number, pattern: Buffer, first: number, last: number, fold: number) {
  let at = start;
  let next = first;
  let retryText = -1;
  let retryPattern = -1;
  while (at < end) {
    let wanted = next < last ? pattern[next++] : -1;
    if (wanted === PERCENT) {
      if (next === last) return 1;
      retryText = at;
      retryPattern = next;
      continue;
    }
    if (wanted === UNDERSCORE) {
      at = afterCharacter(text, at, end);
      continue;
    }
    if (wanted === BACKSLASH) {
      if (next === last) throw sqlError('invalid_escape_sequence', 'LIKE pattern must not end with escape character');
      wanted = pattern[next++];
    }
    if (wanted === text[at] || (fold === 1 && lowerAscii(wanted) === lowerAscii(text[at]))) {
      at++;
    } else {
      if (retryPattern < 0) return 0;
      at = retryText = afterCharacter(text, retryText, end);
      next = retryPattern;
    }
  }
  while (next < last && pattern[next] === PERCENT) next++;
  return next === last ? 1 : 0;
}

/** Rewrites a pattern that has its own ESCAPE character to use the backslash. */
function likeEscape(pattern: string, escape: string): string {
  if (Array.from(escape).length > 1) throw sqlError('invalid_escape_sequence', 'invalid escape string');
  let result = '';
  let escaped = false;
  for (const character of pattern) {
    const escapes: boolean = !escaped && character === escape;
    result += escapes ? '\\' : character === '\\' && !escaped ? '\\\\' : character;
    escaped = escapes;
  }
  return result;
}

function operator(name: string, fold: 0 | 1, negate: 0 | 1): ScalarFunction {
  return {
    name,
    args: ['text', 'text'],
    returns: 'boolean',
    inline(emit, args) {
      const ranges = args.flatMap((arg) => byteRange(emit.toBytes(arg)));
      return emit.number(js`${emit.call(like, [...ranges, js`${fold}`])} ^ ${negate}`);
    },
  };
}

export const LIKE: readonly ScalarFunction[] = [
  operator('~~', 0, 0),
  operator('!~~', 0, 1),
  operator('~~*', 1, 0),
  operator('!~~*', 1, 1),
  { name: 'like_escape', args: ['text', 'text'], returns: 'text', body: likeEscape },
];

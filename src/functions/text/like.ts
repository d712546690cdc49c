import { js } from '../../codegen/code.js';
import { byteRange } from '../../codegen/emitter.js';
import { sqlError } from '../../types/errors.js';
import type { ScalarFunction } from '../scalar-function.js';
import { fixedPieces, type FixedPieces, LOWER_CASE, matchesPieces } from './fixed-pieces.js';
import { checkSteps } from './step-budget.js';
import { skipCharacters } from './substrings.js';

const PERCENT = 0x25;
const UNDERSCORE = 0x5f;
const BACKSLASH = 0x5c;

/** On a mismatch only the latest `%` takes one more character, so the time is at most text × pattern. */
function like(text: Buffer, start: number, end: number, pattern: Buffer, first: number, last: number, fold: number) {
  let at = start;
  let next = first;
  let steps = 0;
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
      at = skipCharacters(text, at, end, 1);
      continue;
    }
    if (wanted === BACKSLASH) {
      if (next === last) throw sqlError('invalid_escape_sequence', 'LIKE pattern must not end with escape character');
      wanted = pattern[next++];
    }
    if (wanted === text[at] || (fold === 1 && LOWER_CASE[wanted] === LOWER_CASE[text[at]])) {
      at++;
    } else {
      if (retryPattern < 0) return 0;
      checkSteps((steps += next - retryPattern));
      at = retryText = skipCharacters(text, retryText, end, 1);
      next = retryPattern;
    }
  }
  while (next < last && pattern[next] === PERCENT) next++;
  return next === last ? 1 : 0;
}

export function checkEscape(escape: string): void {
  if (Array.from(escape).length > 1) throw sqlError('invalid_escape_sequence', 'invalid escape string');
}

/** Rewrites a pattern that has its own ESCAPE character to use the backslash. */
function likeEscape(pattern: string, escape: string): string {
  checkEscape(escape);
  let result = '';
  let escaped = false;
  for (const character of pattern) {
    const escapes: boolean = !escaped && character === escape;
    result += escapes ? '\\' : character === '\\' && !escaped ? '\\\\' : character;
    escaped = escapes;
  }
  return result;
}

/** False if the pattern needs the general loop. */
function piecesOf(pattern: string, fold: number): FixedPieces | false {
  return (!/[_\\]/.test(pattern) && fixedPieces(pattern.split('%'), fold)) || false;
}

function operator(name: string, fold: 0 | 1, negate: 0 | 1, written: string): ScalarFunction {
  return {
    name,
    args: ['text', 'text'],
    returns: 'boolean',
    summary: `The same as \`${written}\`.`,
    inline(emit, args) {
      const [text, pattern] = args.map((arg) => emit.toBytes(arg));
      const general = emit.call(like, [...byteRange(text), ...byteRange(pattern), js`${fold}`]);
      if (!pattern.string) return emit.number(js`${general} ^ ${negate}`);
      const pieces = emit.once(emit.call(piecesOf, [pattern.string, js`${fold}`]));
      const quick = emit.call(matchesPieces, [pieces, ...byteRange(text)]);
      return emit.number(js`(${pieces} === false ? ${general} : ${quick}) ^ ${negate}`);
    },
  };
}

export const LIKE: readonly ScalarFunction[] = [
  operator('~~', 0, 0, 'LIKE'),
  operator('!~~', 0, 1, 'NOT LIKE'),
  operator('~~*', 1, 0, 'ILIKE'),
  operator('!~~*', 1, 1, 'NOT ILIKE'),
  {
    name: 'like_escape',
    args: ['text', 'text'],
    returns: 'text',
    body: likeEscape,
    summary: 'Rewrites a pattern of `LIKE` to use the backslash in place of another escape character.',
  },
];

import { js } from '../../../codegen/code.js';
import { byteRange } from '../../../codegen/emitter.js';
import { joinArray } from '../../../types/array.js';
import { sqlError } from '../../../types/errors.js';
import type { TypeName } from '../../../types/sql-type.js';
import { advance, characterCount, checkTextLength } from '../../../types/text.js';
import type { FunctionGroup } from '../../function-group.js';
import type { ScalarFunction } from '../../scalar-function.js';
import { listedRows, type SetFunction } from '../../set-function.js';
import { withOptional } from '../../signature.js';
import { fixedPieces, matchesPieces } from '../fixed-pieces.js';
import { type Match, type Regex, regexOf } from './regex.js';
import { similarToRegex } from './similar.js';

function atLeast(least: number, parameters: Record<string, number>): void {
  for (const [name, value] of Object.entries(parameters)) {
    if (value < least) throw sqlError('invalid_parameter_value', `invalid value for parameter "${name}": ${value}`);
  }
}

/** The matches from a character on, counted from 1. */
function matchesFrom(regex: Regex, text: string, start: number): Iterable<Match> {
  atLeast(1, { start });
  return start > 1 && start > characterCount(text) + 1 ? [] : regex.matches(text, advance(text, 0, start - 1));
}

function captured(text: string, match: Match | undefined, number: number): string | null {
  const span = match?.span(number);
  return span ? text.slice(...span) : null;
}

/** The captures, or if the pattern has none the whole match. */
function capturesArray(regex: Regex, text: string, match: Match): string {
  const numbers = regex.captureCount === 0 ? [0] : Array.from({ length: regex.captureCount }, (_, at) => at + 1);
  return joinArray(numbers.map((number) => captured(text, match, number)));
}

function substring(text: string, pattern: string): string | null {
  const regex = regexOf(pattern);
  return captured(text, regex.matches(text).next().value, Math.min(regex.captureCount, 1));
}

/** An `n` of 0 replaces every match. */
function replace(
  text: string,
  pattern: string,
  replacement: string,
  start: number,
  given?: number,
  flags = '',
): string {
  const n = given ?? (flags.includes('g') ? 0 : 1);
  atLeast(0, { n });
  // Plain text, and what follows a backslash, take turns.
  const template = replacement.split(/\\([1-9&\\])/);
  let [result, copied, count] = ['', 0, 0];
  for (const match of matchesFrom(regexOf(pattern, flags.replaceAll('g', '')), text, start)) {
    if (++count < n) continue;
    result += text.slice(copied, match.start);
    template.forEach((piece, at) => {
      result += at % 2 === 0 || piece === '\\' ? piece : (captured(text, match, Number(piece) || 0) ?? '');
      checkTextLength(result.length);
    });
    copied = match.end;
    if (n > 0) break;
  }
  checkTextLength(result.length + text.length - copied);
  return result + text.slice(copied);
}

function count(text: string, pattern: string, start = 1, flags = ''): number {
  const matches = matchesFrom(regexOf(pattern, flags), text, start)[Symbol.iterator]();
  let found = 0;
  while (!matches.next().done) found++;
  return found;
}

function nthSpan(text: string, pattern: string, start = 1, n = 1, flags = '', subexpr = 0) {
  atLeast(1, { n });
  atLeast(0, { subexpr });
  const regex = regexOf(pattern, flags);
  let left = n;
  for (const match of matchesFrom(regex, text, start)) {
    if (--left === 0) return match.span(subexpr === 1 && regex.captureCount === 0 ? 0 : subexpr);
  }
  return undefined;
}

function position(text: string, pattern: string, start = 1, n = 1, side = 0, flags = '', subexpr = 0): number {
  if (side !== 0 && side !== 1) throw sqlError('invalid_parameter_value', 'the parameter "endoption" must be 0 or 1');
  const span = nthSpan(text, pattern, start, n, flags, subexpr);
  return span ? characterCount(text.slice(0, span[side])) + 1 : 0;
}

/** An empty match does not split at either end of the text, or just after another match. */
function split(text: string, pattern: string, flags = ''): string[] {
  const pieces = [];
  let from = 0;
  for (const { start, end } of regexOf(pattern, flags).matches(text)) {
    if (start === text.length || end === from) continue;
    pieces.push(text.slice(from, start));
    from = end;
  }
  return [...pieces, text.slice(from)];
}

function allCaptures(text: string, pattern: string, flags = ''): string[] {
  const regex = regexOf(pattern, flags.replaceAll('g', ''));
  const arrays = [];
  let length = 0;
  for (const match of regex.matches(text)) {
    checkTextLength((length += arrays[arrays.push(capturesArray(regex, text, match)) - 1].length));
    if (!flags.includes('g')) break;
  }
  return arrays;
}

/** A test on bytes. A pattern of plain words, with `.*` between them and perhaps anchors, is one of LIKE in disguise. */
function byteTest(pattern: string, ignoresCase: number): (bytes: Buffer, start: number, end: number) => number {
  const [, first, words, last] = /^(\^?)((?:[^\\^$.*+?()[\]{}|]|\.\*){1,200})(\$?)$/.exec(pattern) ?? [];
  const pieces =
    words && fixedPieces([...(first ? [] : ['']), ...words.split('.*'), ...(last ? [] : [''])], ignoresCase);
  if (pieces) return (bytes, start, end) => matchesPieces(pieces, bytes, start, end);
  const regex = regexOf(pattern, ignoresCase ? 'i' : '');
  return (bytes, start, end) => Number(regex.test(bytes.toString('utf8', start, end)));
}

function operator(name: string, ignoresCase: 0 | 1, negate: 0 | 1, summary: string): ScalarFunction {
  return {
    name,
    args: ['text', 'text'],
    returns: 'boolean',
    summary,
    inline(emit, [text, pattern]) {
      if (text.form !== 'bytes' || pattern.form !== 'bytes' || !pattern.string) return undefined;
      const test = emit.once(emit.call(byteTest, [pattern.string, js`${ignoresCase}`]));
      const [bytes, start, end] = byteRange(text);
      return emit.number(js`${test}(${bytes}, ${start}, ${end}) ^ ${negate}`);
    },
    body: (text: string, pattern: string) => Number(regexOf(pattern, ignoresCase ? 'i' : '').test(text)) ^ negate,
  };
}

/** The overloads of a function of a text, a pattern and optional arguments. */
function scalars(name: string, optional: TypeName[], rest: Omit<ScalarFunction, 'name' | 'args'>): ScalarFunction[] {
  return withOptional({ name, args: ['text', 'text'], ...rest }, optional);
}

function sets(
  name: string,
  type: TypeName,
  rows: (...args: [string, string]) => string[],
  summary: string,
): SetFunction[] {
  const body = (...args: [string, string]) => listedRows([type], [rows(...args)]);
  return withOptional({ name, args: ['text', 'text'], columns: [{ type }], body, summary }, ['text']);
}

export const REGULAR_EXPRESSIONS: FunctionGroup = {
  title: 'Regular expressions',
  scalars: [
    operator('~', 0, 0, 'Whether the pattern matches anywhere in the text.'),
    operator('!~', 0, 1, 'The opposite of `~`.'),
    operator('~*', 1, 0, 'As `~`, ignoring case.'),
    operator('!~*', 1, 1, 'The opposite of `~*`.'),
    ...withOptional<ScalarFunction>(
      {
        name: 'similar_to_escape',
        args: ['text'],
        returns: 'text',
        body: similarToRegex,
        summary: 'A pattern of `SIMILAR TO` as a regular expression.',
      },
      ['text'],
    ),
    ...scalars('substring', ['text'], {
      returns: 'text',
      nulls: 'result',
      body: (text: string, pattern: string, escape?: string) =>
        substring(text, escape === undefined ? pattern : similarToRegex(pattern, escape)),
      summary: 'The first match, or its first capture. With an escape character, the pattern is one of `SIMILAR TO`.',
    }),
    ...scalars('regexp_like', ['text'], {
      returns: 'boolean',
      body: (text: string, pattern: string, flags?: string) => Number(regexOf(pattern, flags).test(text)),
      summary: 'As `~`, with flags.',
    }),
    ...scalars('regexp_count', ['integer', 'text'], {
      returns: 'integer',
      body: count,
      summary: 'The number of matches. Takes a start and flags.',
    }),
    ...scalars('regexp_instr', ['integer', 'integer', 'integer', 'text', 'integer'], {
      returns: 'integer',
      body: position,
      summary: 'The position of a match, or 0. Takes a start, which match, 1 for its end, flags, and which capture.',
    }),
    ...scalars('regexp_substr', ['integer', 'integer', 'text', 'integer'], {
      returns: 'text',
      nulls: 'result',
      body(...args: Parameters<typeof nthSpan>) {
        const span = nthSpan(...args);
        return span ? args[0].slice(...span) : null;
      },
      summary: 'The text of a match. Takes a start, which match, flags, and which capture.',
    }),
    ...withOptional<ScalarFunction>(
      {
        name: 'regexp_replace',
        args: ['text', 'text', 'text'],
        returns: 'text',
        body: (text: string, pattern: string, replacement: string, flags?: string) =>
          replace(text, pattern, replacement, 1, undefined, flags),
        summary:
          'Replaces the first match, or with the flag `g` all. Also takes a start and which match, before the flags.',
      },
      ['text'],
    ),
    ...withOptional<ScalarFunction>(
      { name: 'regexp_replace', args: ['text', 'text', 'text', 'integer'], returns: 'text', body: replace },
      ['integer', 'text'],
    ),
    ...scalars('regexp_match', ['text'], {
      returns: 'text[]',
      nulls: 'result',
      body(text: string, pattern: string, flags?: string) {
        const regex = regexOf(pattern, flags);
        const match = regex.matches(text).next().value;
        return match ? capturesArray(regex, text, match) : null;
      },
      summary: 'The captures of the first match.',
    }),
    ...scalars('regexp_split_to_array', ['text'], {
      returns: 'text[]',
      body: (...args: Parameters<typeof split>) => joinArray(split(...args)),
      summary: 'The text between the matches, as an array.',
    }),
  ],
  sets: [
    ...sets(
      'regexp_matches',
      'text[]',
      allCaptures,
      'The captures of the first match, or with the flag `g` a row for each.',
    ),
    ...sets('regexp_split_to_table', 'text', split, 'The text between the matches, as rows.'),
  ],
};

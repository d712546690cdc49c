import { roundHalfEven } from '../float.js';
import { badFormat, fieldOverflow } from './faults.js';
import { KEYWORDS } from './words.js';

/** A piece of a date, time or interval, in lower case. A `compound` has separators: `1999-01-08`, `europe/paris`. */
export interface Token {
  readonly kind: 'number' | 'signed' | 'clock' | 'compound' | 'word';
  readonly text: string;
}

const MAX_TOKENS = 25;
const GAP = /[\t-\r !-*,/:-@[-`{-~]*/y;
const LETTERS = /[a-z]+/iy;
const LETTERED_COMPOUND = /[\w+\-/.:]+/y;
const SHAPES: readonly (readonly [Token['kind'], RegExp])[] = [
  ['clock', /\d+:[\d:.]*/y],
  ['compound', /\d+(?:-\d+-[\d-]*|\/\d+\/[\d/]*|\.\d+\.[\d.]*)/y],
  ['number', /\d+\.\d+|\.\d*/y],
  ['compound', /\d+(?:[-/]\d+|-[a-z\d-]*|\/[a-z\d/]*|\.[a-z\d.]*)/iy],
  ['number', /\d+/y],
  ['signed', /[+-][\t-\r ]*\d[\d:.-]*/y],
  ['word', /[+-][\t-\r ]*[a-z]+/iy],
];

function matchAt(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0] ?? '';
}

function tokenAt(text: string, at: number): Token {
  const word = matchAt(LETTERS, text, at);
  if (word) {
    const next = text.charAt(at + word.length);
    const continues = /[-/.]/.test(next) || (/[+\d]/.test(next) && !KEYWORDS.has(word.toLowerCase()));
    return continues ? { kind: 'compound', text: matchAt(LETTERED_COMPOUND, text, at) } : { kind: 'word', text: word };
  }
  for (const [kind, shape] of SHAPES) {
    const found = matchAt(shape, text, at);
    if (found) return { kind, text: found };
  }
  throw badFormat();
}

/** `room` is how many characters PostgreSQL allows the tokens of this type, counting one after each. */
export function tokenize(text: string, room: number): Token[] {
  const tokens: Token[] = [];
  let left = room;
  for (let at = matchAt(GAP, text, 0).length; at < text.length; at += matchAt(GAP, text, at).length) {
    const token = tokenAt(text, at);
    at += token.text.length;
    const compact = token.text.replace(/\s+/, '').toLowerCase();
    left -= compact.length + 1;
    if (tokens.push({ kind: token.kind, text: compact }) > MAX_TOKENS || left < 0) throw badFormat();
  }
  return tokens;
}

/** The microseconds of `.5` and the like. */
export function fractionMicros(fraction: string | undefined): number {
  return roundHalfEven(Number(`0${fraction ?? ''}`) * 1e6);
}

export interface Clock {
  readonly hours: bigint;
  /** Within the hour, or just past it by a leap second. */
  readonly micros: number;
}

/** Two fields are minutes and seconds if they have a fraction or `inMinutes` is set, and otherwise hours and minutes. */
export function readClock(text: string, inMinutes = false): Clock {
  const parts: (string | undefined)[] | null = /^(\d+):(\d*)(?::(\d*))?(\.\d*)?$/.exec(text);
  if (!parts) throw badFormat();
  const [, first = '', second, third, fraction] = parts;
  const short = third === undefined && (inMinutes || fraction !== undefined);
  const [minutes, seconds] = (short ? [first, second] : [second, third ?? 0]).map(Number);
  if (minutes > 59 || seconds > 60) throw fieldOverflow();
  return { hours: short ? 0n : BigInt(first), micros: (minutes * 60 + seconds) * 1e6 + fractionMicros(fraction) };
}

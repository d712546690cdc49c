import { LRUCache } from 'lru-cache';
import { RE2JS, RE2JSSyntaxException } from 're2js';
import { LIMITS } from '../../../types/limits.js';
import { advance } from '../../../types/text.js';
import { checkSteps, StepBudget } from '../step-budget.js';
import { LAST_CHARACTER } from './characters.js';
import { Division, type Span } from './division.js';
import { PatternParser } from './parser.js';
import { type Boundary, type Pattern, readFlags, tooComplex } from './syntax.js';
import { traitsOf } from './traits.js';

/** What one instruction of RE2 may cost for one character, in the steps of a byte loop. */
const INSTRUCTION_COST = 4;
const STEPS_PER_MS = 300_000;

const BOUNDARIES: Record<Boundary, string> = {
  start: '\\A',
  end: '\\z',
  'line start': '(?m:^)',
  'line end': '(?m:$)',
  'word start': '(?<!\\w)\\b',
  'word end': '(?<=\\w)\\b',
  'word edge': '\\b',
  'no edge': '\\B',
};

/** The pattern in RE2's syntax, without captures. */
function toRe2(pattern: Pattern, lazy: boolean): string {
  const hex = (point: number) => `\\x{${Math.min(point, LAST_CHARACTER).toString(16)}}`;
  switch (pattern.kind) {
    case 'set': {
      const ranges = pattern.set.filter(([first]) => first <= LAST_CHARACTER).map((range) => range.map(hex).join('-'));
      return `[${ranges.join('') || '^\\s\\S'}]`;
    }
    case 'boundary':
      return BOUNDARIES[pattern.boundary];
    case 'capture':
      return toRe2(pattern.body, lazy);
    case 'sequence':
    case 'choice':
      return `(?:${pattern.parts.map((part) => toRe2(part, lazy)).join(pattern.kind === 'choice' ? '|' : '')})`;
    case 'repeat':
      return `(?:${toRe2(pattern.body, lazy)}){${pattern.min},${pattern.max === Infinity ? '' : pattern.max}}${lazy ? '?' : ''}`;
  }
}

/** About how many instructions the pattern compiles to. */
function sizeOf(pattern: Pattern): number {
  if ('parts' in pattern) return pattern.parts.reduce((size, part) => size + sizeOf(part), 1);
  if (pattern.kind === 'repeat')
    return (sizeOf(pattern.body) + 1) * (pattern.max === Infinity ? pattern.min + 1 : pattern.max);
  return pattern.kind === 'capture' ? sizeOf(pattern.body) : 1;
}

export interface Match {
  readonly start: number;
  readonly end: number;
  /** The span of a capture, or for 0 of the whole match; undefined if it took no part. */
  span(number: number): Span | undefined;
}

/** A regular expression with PostgreSQL's meaning. Positions are indexes into JavaScript's strings. */
export class Regex {
  readonly captureCount: number;
  readonly size: number;
  private readonly pattern: Pattern;
  private readonly wantsShortest: boolean;
  private readonly engine: RE2JS;

  constructor(source: string, flags: string) {
    const parser = new PatternParser(source, readFlags(flags));
    this.pattern = parser.parse();
    this.captureCount = parser.captureCount;
    this.size = sizeOf(this.pattern);
    if (!(this.size <= LIMITS.regexSize)) throw tooComplex();
    this.wantsShortest = traitsOf(this.pattern).prefers === 'shortest';
    try {
      const mode = RE2JS.LOOKBEHINDS | (this.wantsShortest ? 0 : RE2JS.LONGEST_MATCH);
      this.engine = RE2JS.compile(toRe2(this.pattern, this.wantsShortest), mode);
    } catch (error) {
      // What is left for RE2 to refuse is repetitions within repetitions that come to more than 1,000.
      throw error instanceof RE2JSSyntaxException ? tooComplex() : error;
    }
  }

  test(text: string): boolean {
    checkSteps(text.length * this.size * INSTRUCTION_COST);
    return this.engine.test(text);
  }

  /** The matches that start at or after `from`, without overlaps. */
  *matches(text: string, from = 0): Generator<Match, undefined> {
    checkSteps(text.length * this.size * INSTRUCTION_COST);
    const { pattern } = this;
    const matcher = this.engine.matcher(text);
    const budget = new StepBudget();
    const began = performance.now();
    for (let at = from; at <= text.length && matcher.find(at);) {
      const start = matcher.start();
      const end = this.wantsShortest
        ? new Division(text, budget).shortestEnd(pattern, start, matcher.end())
        : matcher.end();
      let division: Division | undefined;
      const span = (number: number): Span | undefined => {
        if (number === 0) return [start, end];
        if (!division) (division = new Division(text, budget)).divide(pattern, start, end);
        return division.captures[number];
      };
      yield { start, end, span };
      at = end > start ? end : Math.max(advance(text, end, 1), end + 1);
      // Each search is linear but may read far past its match, and RE2 does not tell how far. Only the clock does.
      checkSteps((performance.now() - began) * STEPS_PER_MS);
    }
  }
}

const compiled = new LRUCache<string, Regex>({
  max: 64,
  maxSize: 10 * LIMITS.regexSize,
  sizeCalculation: (regex, key) => regex.size + key.length,
});

export function regexOf(source: string, flags = ''): Regex {
  const key = `${flags}\0${source}`;
  let regex = compiled.get(key);
  if (!regex) compiled.set(key, (regex = new Regex(source, flags)));
  return regex;
}

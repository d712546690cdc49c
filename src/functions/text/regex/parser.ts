import { unsupported } from '../../../types/errors.js';
import { LIMITS } from '../../../types/limits.js';
import { type CharacterSet, CLASSES, complement, DIGIT, SPACE, union, withBothCases, WORD } from './characters.js';
import { type Boundary, invalidPattern, type Options, type Pattern, readFlags, tooComplex } from './syntax.js';

const MAX_BOUND = 255;
const MAX_NESTING = 100;
const NEWLINE: CharacterSet = [[10, 10]];

type Table<T> = Readonly<Record<string, T | undefined>>;

const BOUNDARIES: Table<Boundary> = {
  A: 'start',
  Z: 'end',
  m: 'word start',
  M: 'word end',
  y: 'word edge',
  Y: 'no edge',
};

const ESCAPES: Table<number | CharacterSet> = {
  ...{ a: 7, b: 8, B: 0x5c, e: 27, f: 12, n: 10, r: 13, t: 9, v: 11 },
  ...{ d: DIGIT, s: SPACE, w: WORD, D: complement(DIGIT), S: complement(SPACE), W: complement(WORD) },
};

function asSet(item: number | CharacterSet): CharacterSet {
  return typeof item === 'number' ? [[item, item]] : item;
}

/** Reads what PostgreSQL calls an advanced regular expression. */
export class PatternParser {
  captureCount = 0;
  private at = 0;
  private depth = 0;

  constructor(
    private readonly source: string,
    private options: Options,
  ) {}

  parse(): Pattern {
    if (this.source.length > LIMITS.regexSize) throw tooComplex();
    if (!this.options.isLiteral) this.readOptions();
    if (this.options.isLiteral) {
      const parts = [];
      while (this.at < this.source.length) parts.push(this.oneOf(this.character()));
      return { kind: 'sequence', parts };
    }
    const pattern = this.choice();
    if (this.at < this.source.length) throw invalidPattern('parentheses () not balanced');
    return pattern;
  }

  /** Consumes a match of a sticky expression, if it stands next. */
  private take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.at;
    const match = token.exec(this.source);
    if (match) this.at = token.lastIndex;
    return match;
  }

  private character(): number {
    const point = this.source.codePointAt(this.at);
    if (point === undefined) throw invalidPattern('it ends too soon');
    this.at += point > 0xffff ? 2 : 1;
    return point;
  }

  private readOptions(): void {
    const flags = this.take(/\*\*\*=/y) ? 'q' : (this.take(/(?:\*\*\*:)?(?:\(\?([a-zA-Z]+)\))?/y)?.[1] ?? '');
    this.options = { ...this.options, ...readFlags(flags, true) };
  }

  private skipComments(): void {
    this.take(this.options.isExpanded ? /(?:[ \t-\r]|#[^\n]*|\(\?#[^)]*\)?)*/y : /(?:\(\?#[^)]*\)?)*/y);
  }

  private choice(): Pattern {
    const parts = [this.sequence()];
    while (this.take(/\|/y)) parts.push(this.sequence());
    return parts.length === 1 ? parts[0] : { kind: 'choice', parts };
  }

  private sequence(): Pattern {
    const parts: Pattern[] = [];
    for (this.skipComments(); !this.take(/(?=[|)]|$)/y); this.skipComments()) {
      const boundary = this.boundary();
      parts.push(boundary ? { kind: 'boundary', boundary } : this.quantified(this.atom()));
    }
    return { kind: 'sequence', parts };
  }

  private boundary(): Boundary | undefined {
    if (this.take(/\^/y)) return this.options.anchorsAtLines ? 'line start' : 'start';
    if (this.take(/\$/y)) return this.options.anchorsAtLines ? 'line end' : 'end';
    if (this.take(/\[\[:<:]]/y)) return 'word start';
    if (this.take(/\[\[:>:]]/y)) return 'word end';
    return BOUNDARIES[this.take(/\\([AZmMyY])/y)?.[1] ?? ''];
  }

  private bound(): string | undefined {
    const bound = this.take(this.options.isExpanded ? /\{(\s*\d[^}]*}?)/y : /\{(\d[^}]*}?)/y)?.[1];
    return this.options.isExpanded ? bound?.replace(/\s/g, '') : bound;
  }

  private quantified(body: Pattern): Pattern {
    this.skipComments();
    const sign = this.take(/[*+?]/y)?.[0];
    const bound = sign ? { '*': '0,}', '+': '1,}', '?': '0,1}' }[sign] : this.bound();
    if (bound === undefined) return body;
    const [, first, comma, second] = /^(\d+)(,?)(\d*)}$/.exec(bound) ?? [];
    const min = Number(first);
    const max = !comma ? min : second ? Number(second) : Infinity;
    if (!(min <= max) || (max === Infinity ? min : max) > MAX_BOUND)
      throw invalidPattern('invalid repetition count(s)');
    const prefers = this.take(/\?/y) ? 'shortest' : 'longest';
    return { kind: 'repeat', body, min, max, prefers: comma ? prefers : undefined };
  }

  private atom(): Pattern {
    if (this.take(/\(\?<?[=!]/y)) throw unsupported('lookahead or lookbehind in a regular expression');
    if (this.take(/\(\?:/y)) return this.parenthesized();
    if (this.take(/\(/y)) return { kind: 'capture', number: ++this.captureCount, body: this.parenthesized() };
    if (this.take(/[*+?]/y) ?? this.bound()) throw invalidPattern('quantifier operand invalid');
    if (this.take(/\./y)) return this.noneOf([]);
    if (this.take(/\[\^/y)) return this.noneOf(this.bracketed());
    if (this.take(/\[/y)) return this.oneOf(this.bracketed());
    return this.oneOf(this.take(/\\/y) ? this.escape(false) : this.character());
  }

  private parenthesized(): Pattern {
    if (++this.depth > MAX_NESTING) throw tooComplex();
    const body = this.choice();
    this.depth--;
    if (!this.take(/\)/y)) throw invalidPattern('parentheses () not balanced');
    return body;
  }

  private oneOf(item: number | CharacterSet) {
    return { kind: 'set', set: (this.options.ignoresCase ? withBothCases : union)(asSet(item)) } as const;
  }

  private noneOf(set: CharacterSet): Pattern {
    return { kind: 'set', set: complement(this.oneOf(this.options.stopsAtLines ? [...set, ...NEWLINE] : set).set) };
  }

  /** What follows a backslash. */
  private escape(inBrackets: boolean): number | CharacterSet {
    const hex = this.take(/x[\da-fA-F]+|u[\da-fA-F]{4}|U[\da-fA-F]{8}/y)?.[0].slice(1);
    if (hex && parseInt(hex, 16) < 2 ** 31 - 1) return parseInt(hex, 16);
    if (this.take(/c/y)) return this.character() & 0x1f;
    const number = this.take(/(?=([1-9]\d*))/y)?.[1];
    if (number && !inBrackets && Number(number) <= this.captureCount) {
      throw unsupported('a back-reference in a regular expression');
    }
    const octal = number?.length === 1 ? null : this.take(/[0-3][0-7]{0,2}|[4-7][0-7]?/y);
    if (octal) return parseInt(octal[0], 8);
    const letter = this.take(/[a-zA-Z\d]/y)?.[0];
    const meaning = hex ? undefined : letter ? ESCAPES[letter] : this.character();
    if (meaning === undefined) throw invalidPattern('invalid escape \\ sequence');
    return meaning;
  }

  private bracketed(): CharacterSet {
    const items: CharacterSet[] = [];
    do {
      if (items.length > 0 && this.take(/-(?!])/y)) throw invalidPattern('invalid character range');
      const first = this.bracketItem();
      const last = this.take(/-(?!])/y) && this.bracketItem();
      if (last === null) items.push(asSet(first));
      else if (typeof first === 'number' && typeof last === 'number' && first <= last) items.push([[first, last]]);
      else throw invalidPattern('invalid character range');
    } while (!this.take(/]/y));
    return items.flat();
  }

  private bracketItem(): number | CharacterSet {
    const mark = this.take(/\[([:.=])/y)?.[1];
    if (!mark) return this.take(/\\/y) ? this.escape(true) : this.character();
    const end = this.source.indexOf(`${mark}]`, this.at);
    if (end <= this.at) throw invalidPattern('brackets [] not balanced');
    const name = this.source.slice(this.at, end);
    const point = this.character();
    if (mark !== ':' && this.at < end) throw unsupported('a named character in a regular expression');
    this.at = end + 2;
    const item = mark === ':' ? CLASSES.get(name) : mark === '=' ? asSet(point) : point;
    if (item === undefined) throw invalidPattern('invalid character class');
    return item;
  }
}

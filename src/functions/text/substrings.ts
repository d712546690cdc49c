import { type Code, js } from '../../codegen/code.js';
import { byteRange, type Emitter, type Operand } from '../../codegen/emitter.js';
import { outOfRange, sqlError } from '../../types/errors.js';
import { advance, characterCount, checkTextLength } from '../../types/text.js';
import { alias, type ScalarFunction } from '../scalar-function.js';
import { withOptional } from '../signature.js';

function negativeLength(): Error {
  return sqlError('substring_error', 'negative substring length not allowed');
}

/** `advance` on UTF-8. */
export function skipCharacters(bytes: Buffer, start: number, end: number, count: number): number {
  let at = start;
  for (let left = count; left > 0 && at < end; left--) {
    const lead = bytes[at];
    at += lead < 0x80 ? 1 : Math.clz32(~lead << 24);
  }
  return at;
}

function skipBackward(bytes: Buffer, start: number, end: number, count: number): number {
  let at = end;
  for (let left = count; left > 0 && at > start;) if ((bytes[--at] & 0xc0) !== 0x80) left--;
  return at;
}

const leftEnd = (bytes: Buffer, start: number, end: number, count: number) =>
  count < 0 ? skipBackward(bytes, start, end, -count) : skipCharacters(bytes, start, end, count);

const rightStart = (bytes: Buffer, start: number, end: number, count: number) =>
  count < 0 ? skipCharacters(bytes, start, end, -count) : skipBackward(bytes, start, end, count);

function substring(text: string, from: number, count = Infinity): string {
  if (count < 0) throw negativeLength();
  const start = advance(text, 0, from - 1);
  return text.slice(start, advance(text, start, count + Math.min(from - 1, 0)));
}

function inlineSubstring(emit: Emitter, args: readonly Operand[]): Operand | undefined {
  const [text, from] = args;
  if (text.form !== 'bytes') return undefined;
  const skip = (start: Code, count: Code) =>
    emit.compute(emit.call(skipCharacters, [text.value, start, text.end, count]));
  const count = args.at(2)?.value;
  if (count) emit.failIf(js`${count} < 0`, negativeLength);
  const start = skip(text.start, js`${from.value} - 1`);
  const end = count ? skip(start, js`${count} + Math.min(${from.value} - 1, 0)`) : emit.compute(text.end);
  return { form: 'bytes', value: text.value, start, end };
}

function side(name: 'left' | 'right'): ScalarFunction {
  return {
    name,
    args: ['text', 'integer'],
    returns: 'text',
    summary: `So many characters from the ${name}, or if negative all but so many from the other end.`,
    inline(emit, [given, count]) {
      const text = emit.toBytes(given);
      const cut = emit.compute(emit.call(name === 'left' ? leftEnd : rightStart, [...byteRange(text), count.value]));
      const [start, end] = name === 'left' ? [emit.compute(text.start), cut] : [cut, emit.compute(text.end)];
      return { form: 'bytes', value: text.value, start, end };
    },
  };
}

function overlay(text: string, placed: string, from: number, count = characterCount(placed)): string {
  if (from <= 0) throw negativeLength();
  if (((from + count) | 0) !== from + count) throw outOfRange('integer');
  const [before, after] = [substring(text, 1, from - 1), substring(text, from + count)];
  checkTextLength(before.length + placed.length + after.length);
  return before + placed + after;
}

function trimmer(name: string, leading: boolean, trailing: boolean, where: string): ScalarFunction[] {
  const body = (text: string, characters = ' ') => {
    const trimmed = new Set(characters);
    const widthAt = (at: number) => ((text.charCodeAt(at) & 0xf800) === 0xd800 ? 2 : 1);
    let [start, end] = [0, text.length];
    while (leading && start < end && trimmed.has(text.slice(start, start + widthAt(start)))) start += widthAt(start);
    while (trailing && start < end && trimmed.has(text.slice(end - widthAt(end - 1), end))) end -= widthAt(end - 1);
    return text.slice(start, end);
  };
  const summary = `Removes spaces, or any of the given characters, from ${where}.`;
  return withOptional<ScalarFunction>({ name, args: ['text'], returns: 'text', body, summary }, ['text']);
}

const SUBSTRING = withOptional<ScalarFunction>(
  {
    name: 'substring',
    args: ['text', 'integer'],
    returns: 'text',
    inline: inlineSubstring,
    body: substring,
    summary: 'The characters from a position, counted from 1, to the end or up to a count.',
  },
  ['integer'],
);

export const SUBSTRINGS: readonly ScalarFunction[] = [
  ...SUBSTRING,
  ...alias('substr', SUBSTRING),
  side('left'),
  side('right'),
  ...withOptional<ScalarFunction>(
    {
      name: 'overlay',
      args: ['text', 'text', 'integer'],
      returns: 'text',
      body: overlay,
      summary: 'Puts the second text in place of the characters at a position.',
    },
    ['integer'],
  ),
  ...trimmer('btrim', true, true, 'both ends'),
  ...trimmer('ltrim', true, false, 'the start'),
  ...trimmer('rtrim', false, true, 'the end'),
];

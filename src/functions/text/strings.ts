import { byteRange } from '../../codegen/emitter.js';
import { sqlError } from '../../types/errors.js';
import { advance, checkTextLength } from '../../types/text.js';
import type { ScalarFunction } from '../scalar-function.js';

function concatenate(a: string, b: string): string {
  checkTextLength(a.length + b.length);
  return a + b;
}

function countCharacters(bytes: Buffer, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) count += +((bytes[at] & 0xc0) !== 0x80);
  return count;
}

function substring(text: string, from: number, count = Infinity): string {
  if (count < 0) throw sqlError('substring_error', 'negative substring length not allowed');
  const start = advance(text, 0, from - 1);
  return text.slice(start, advance(text, start, count + Math.min(from - 1, 0)));
}

function trimmer(name: string, leading: boolean, trailing: boolean): ScalarFunction[] {
  const body = (text: string, characters = ' ') => {
    const points = Array.from(text);
    const kept = (point: string) => !characters.includes(point);
    const start = points.findIndex(kept);
    return start < 0
      ? ''
      : points.slice(leading ? start : 0, trailing ? points.findLastIndex(kept) + 1 : undefined).join('');
  };
  return [
    { name, args: ['text'], returns: 'text', body },
    { name, args: ['text', 'text'], returns: 'text', body },
  ];
}

export const STRINGS: readonly ScalarFunction[] = [
  { name: '||', args: ['text', 'text'], returns: 'text', body: concatenate },
  // Under the C collation only ASCII letters have a case.
  {
    name: 'lower',
    args: ['text'],
    returns: 'text',
    body: (text: string) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()),
  },
  {
    name: 'upper',
    args: ['text'],
    returns: 'text',
    body: (text: string) => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase()),
  },
  ...['length', 'char_length'].map((name): ScalarFunction => ({
    name,
    args: ['text'],
    returns: 'integer',
    inline: (emit, [text]) => emit.number(emit.call(countCharacters, byteRange(emit.toBytes(text)))),
  })),
  ...['substr', 'substring'].flatMap((name): ScalarFunction[] => [
    { name, args: ['text', 'integer'], returns: 'text', body: substring },
    { name, args: ['text', 'integer', 'integer'], returns: 'text', body: substring },
  ]),
  { name: 'substring', args: ['text', 'text'], returns: 'text', missingFeature: 'substring with a pattern' },
  { name: 'substring', args: ['text', 'text', 'text'], returns: 'text', missingFeature: 'substring with a pattern' },
  ...trimmer('btrim', true, true),
  ...trimmer('ltrim', true, false),
  ...trimmer('rtrim', false, true),
];

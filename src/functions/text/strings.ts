import { createHash } from 'node:crypto';
import { js } from '../../codegen/code.js';
import { byteRange } from '../../codegen/emitter.js';
import type { Decimal } from '../../types/decimal.js';
import { sqlError } from '../../types/errors.js';
import type { TypeName } from '../../types/sql-type.js';
import { advance, characterCount, checkTextLength } from '../../types/text.js';
import { alias, type ScalarFunction } from '../scalar-function.js';
import { withOptional } from '../signature.js';

function concatenate(a: string, b: string): string {
  checkTextLength(a.length + b.length);
  return a + b;
}

function countCharacters(bytes: Buffer, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) count += +((bytes[at] & 0xc0) !== 0x80);
  return count;
}

// Under the C collation only ASCII letters have a case.
const lower = (text: string) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
const upper = (text: string) => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
const initcap = (text: string) => lower(text).replace(/(?<![a-z\d])[a-z]/g, (letter) => letter.toUpperCase());

function repeat(text: string, count: number): string {
  checkTextLength(Buffer.byteLength(text) * count);
  return text.repeat(Math.max(count, 0));
}

export function pad(text: string, length: number, fill: string, side: 'left' | 'right'): string {
  const missing = length - characterCount(text);
  if (missing <= 0 || fill === '') return text.slice(0, advance(text, 0, length));
  const fillLength = characterCount(fill);
  const padding =
    repeat(fill, Math.floor(missing / fillLength)) + fill.slice(0, advance(fill, 0, missing % fillLength));
  return side === 'left' ? concatenate(padding, text) : concatenate(text, padding);
}

function padder(name: string, side: 'left' | 'right'): ScalarFunction[] {
  const body = (text: string, length: number, fill = ' ') => pad(text, length, fill, side);
  const summary = `Fills the text on the ${side} up to a length, with spaces or the given text, or cuts it to that length.`;
  return withOptional<ScalarFunction>({ name, args: ['text', 'integer'], returns: 'text', body, summary }, ['text']);
}

function chr(point: number): string {
  if (point < 0) throw sqlError('invalid_parameter_value', 'character number must be positive');
  if (point === 0 || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) {
    throw sqlError('program_limit_exceeded', `text cannot hold the character ${point}`);
  }
  return String.fromCodePoint(point);
}

function inBase(name: string, base: number): ScalarFunction[] {
  const summary = `The number in base ${base}; in two's complement if it is negative.`;
  return [
    { name, args: ['integer'], returns: 'text', body: (value: number) => (value >>> 0).toString(base), summary },
    { name, args: ['bigint'], returns: 'text', body: ({ units }: Decimal) => BigInt.asUintN(64, units).toString(base) },
  ];
}

function ofText(
  name: string,
  returns: TypeName,
  body: (text: string) => string | number,
  summary: string,
): ScalarFunction {
  return { name, args: ['text'], returns, body, summary };
}

function size(name: string, unit: string, perByte: number): ScalarFunction {
  return {
    ...ofText(name, 'integer', (text) => Buffer.byteLength(text) * perByte, `The number of ${unit} in UTF-8.`),
    inline: (emit, [text]) =>
      text.form === 'bytes' ? emit.number(js`(${text.end} - ${text.start}) * ${perByte}`) : undefined,
  };
}

const LENGTH: ScalarFunction = {
  ...ofText('length', 'integer', characterCount, 'The number of characters.'),
  inline: (emit, [text]) =>
    text.form === 'bytes' ? emit.number(emit.call(countCharacters, byteRange(text))) : undefined,
};

export const STRINGS: readonly ScalarFunction[] = [
  {
    name: '||',
    args: ['text', 'text'],
    returns: 'text',
    body: concatenate,
    summary: 'Joins two texts. One may be of another type.',
  },
  LENGTH,
  ...alias('char_length', [LENGTH]),
  ...alias('character_length', [LENGTH]),
  size('octet_length', 'bytes', 1),
  size('bit_length', 'bits', 8),
  ofText('lower', 'text', lower, 'Puts ASCII letters in lower case.'),
  ofText('upper', 'text', upper, 'Puts ASCII letters in upper case.'),
  ofText('initcap', 'text', initcap, 'Puts the first letter of each word in upper case, and the others in lower case.'),
  ofText('reverse', 'text', (text) => Array.from(text).reverse().join(''), 'The characters in reverse order.'),
  {
    name: 'repeat',
    args: ['text', 'integer'],
    returns: 'text',
    body: repeat,
    summary: 'The text, so many times over.',
  },
  ...padder('lpad', 'left'),
  ...padder('rpad', 'right'),
  ofText('ascii', 'integer', (text) => text.codePointAt(0) ?? 0, 'The code point of the first character.'),
  { name: 'chr', args: ['integer'], returns: 'text', body: chr, summary: 'The character with this code point.' },
  ofText('md5', 'text', (text) => createHash('md5').update(text).digest('hex'), 'The MD5 hash, in hexadecimal.'),
  ...inBase('to_hex', 16),
  ...inBase('to_oct', 8),
  ...inBase('to_bin', 2),
];

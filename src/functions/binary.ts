import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { decodeEscapes, decodeHex, fromBytea, toBytea } from '../types/bytea.js';
import { quoted, sqlError, unsupported } from '../types/errors.js';
import type { TypeName } from '../types/sql-type.js';
import { checkedText, checkTextLength } from '../types/text.js';
import type { AggregateFunction } from './aggregate-function.js';
import { STRING_AGG as TEXT_AGG } from './aggregates/strings.js';
import type { FunctionGroup } from './function-group.js';
import type { ScalarFunction } from './scalar-function.js';

function encodeEscapes(bytes: Buffer): string {
  const escape = (char: string) => (char === '\\' ? '\\\\' : `\\${char.charCodeAt(0).toString(8).padStart(3, '0')}`);
  return bytes.toString('latin1').replace(/[\0\\\x80-\xff]/g, escape);
}

function decodeBase64(text: string): Buffer {
  const digits = text.replace(/[ \t\n\r]/g, '');
  if (digits.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(digits)) return Buffer.from(digits, 'base64');
  throw sqlError('invalid_parameter_value', 'invalid base64 data');
}

const ENCODINGS = new Map<string, { encode(bytes: Buffer): string; decode(text: string): Buffer }>([
  ['hex', { encode: (bytes) => bytes.toString('hex'), decode: decodeHex }],
  ['escape', { encode: encodeEscapes, decode: decodeEscapes }],
  // PostgreSQL ends a line after every 57 whole bytes.
  ['base64', { encode: (bytes) => bytes.toString('base64').replace(/.{75}[^=]/g, '$&\n'), decode: decodeBase64 }],
]);

function encoding(name: string) {
  const found = ENCODINGS.get(name.toLowerCase());
  if (!found) throw sqlError('invalid_parameter_value', `unrecognized encoding: ${quoted(name)}`);
  return found;
}

function encode(bytea: string, format: string): string {
  const text = encoding(format).encode(fromBytea(bytea));
  checkTextLength(text.length);
  return text;
}

function requireUtf8(name: string): void {
  if (!/^(utf-?8|unicode)$/i.test(name)) throw unsupported(`encoding ${quoted(name)}`);
}

function convertFrom(bytea: string, name: string): string {
  requireUtf8(name);
  const bytes = fromBytea(bytea);
  if (!isUtf8(bytes)) throw sqlError('character_not_in_repertoire', 'invalid byte sequence for encoding "UTF8"');
  return checkedText(bytes.toString());
}

function convertTo(text: string, name: string): string {
  requireUtf8(name);
  return toBytea(Buffer.from(text));
}

function byteLength(bytea: string): number {
  return bytea.length / 2 - 1;
}

function substring(bytea: string, start: number, count = Infinity): string {
  if (count < 0) throw sqlError('substring_error', 'negative substring length not allowed');
  return `\\x${bytea.slice(Math.max(start, 1) * 2, Math.max(start + count, 1) * 2)}`;
}

function getByte(bytea: string, index: number): number {
  if (index >= 0 && index < byteLength(bytea)) return parseInt(bytea.slice(index * 2 + 2, index * 2 + 4), 16);
  throw sqlError('array_subscript_error', `index ${index} out of valid range, 0..${byteLength(bytea) - 1}`);
}

function concatenate(a: string, b: string): string {
  checkTextLength(a.length + b.length);
  return a + b.slice(2);
}

function digest(algorithm: string, bytea: string): Buffer {
  return createHash(algorithm).update(fromBytea(bytea)).digest();
}

function scalar(
  name: string,
  args: readonly TypeName[],
  returns: TypeName,
  body: ScalarFunction['body'],
  summary?: string,
): ScalarFunction {
  return { name, args, returns, body, summary };
}

const STRING_AGG: AggregateFunction = {
  name: 'string_agg',
  args: ['bytea', 'bytea'],
  summary: 'The values joined into one binary string, each but the first preceded by its delimiter.',
  define(terms, ...args) {
    const hex = terms.constant('hex', 'text');
    const digits = args.map((arg) => terms.call('encode', arg, hex));
    return terms.call('decode', TEXT_AGG.define(terms, ...digits), hex);
  },
};

export const BINARY: FunctionGroup = {
  title: 'Binary strings',
  aggregates: [STRING_AGG],
  scalars: [
    scalar('||', ['bytea', 'bytea'], 'bytea', concatenate, 'Joins two binary strings.'),
    ...['length', 'octet_length'].map((name) => scalar(name, ['bytea'], 'integer', byteLength, 'The number of bytes.')),
    scalar('bit_length', ['bytea'], 'integer', (bytea: string) => byteLength(bytea) * 8, 'The number of bits.'),
    ...['substr', 'substring'].flatMap((name) => [
      scalar(
        name,
        ['bytea', 'integer'],
        'bytea',
        substring,
        'The bytes from a position on, or as many as a count says.',
      ),
      scalar(name, ['bytea', 'integer', 'integer'], 'bytea', substring),
    ]),
    scalar(
      'position',
      ['bytea', 'bytea'],
      'integer',
      (whole: string, part: string) => fromBytea(whole).indexOf(fromBytea(part)) + 1,
      'Where `position(part IN whole)` first finds the part, or 0.',
    ),
    scalar('get_byte', ['bytea', 'integer'], 'integer', getByte, 'The byte at an index from 0.'),
    scalar('encode', ['bytea', 'text'], 'text', encode, 'The bytes as `hex`, `base64` or `escape` text.'),
    scalar(
      'decode',
      ['text', 'text'],
      'bytea',
      (text: string, format: string) => toBytea(encoding(format).decode(text)),
      'The bytes that `hex`, `base64` or `escape` text stands for.',
    ),
    scalar('convert_from', ['bytea', 'text'], 'text', convertFrom, 'Reads bytes as text in the encoding `UTF8`.'),
    scalar('convert_to', ['text', 'text'], 'bytea', convertTo, 'The bytes of text in the encoding `UTF8`.'),
    scalar(
      'md5',
      ['bytea'],
      'text',
      (bytea: string) => digest('md5', bytea).toString('hex'),
      'The MD5 hash in hexadecimal.',
    ),
    ...[224, 256, 384, 512].map((bits) =>
      scalar(
        `sha${bits}`,
        ['bytea'],
        'bytea',
        (bytea: string) => toBytea(digest(`sha${bits}`, bytea)),
        `The SHA-${bits} hash.`,
      ),
    ),
  ],
};

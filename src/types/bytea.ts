import { invalidInput, sqlError } from './errors.js';
import { checkedText, checkTextLength } from './text.js';

// A bytea is held as `\x` and lower-case hexadecimal digits, which sort as its bytes do.

export function toBytea(bytes: Buffer): string {
  checkTextLength(bytes.length * 2);
  return `\\x${bytes.toString('hex')}`;
}

export function fromBytea(bytea: string): Buffer {
  return Buffer.from(bytea.slice(2), 'hex');
}

/** White space may come between pairs of digits. */
export function decodeHex(text: string): Buffer {
  const runs = text.split(/[ \t\n\r]+/);
  if (runs.some((run) => run.length % 2 === 1 || /[^\da-f]/i.test(run))) {
    throw sqlError('invalid_parameter_value', 'invalid hexadecimal data');
  }
  return Buffer.from(runs.join(''), 'hex');
}

/** Text stands for its UTF-8, except that a backslash must be doubled or start three octal digits. */
export function decodeEscapes(text: string): Buffer {
  const unescaped = Buffer.from(checkedText(text))
    .toString('latin1')
    .replace(/\\(\\|[0-3][0-7]{2})?/g, (_, escape?: string) => {
      if (escape === undefined) throw invalidInput('bytea', text);
      return escape === '\\' ? escape : String.fromCharCode(parseInt(escape, 8));
    });
  return Buffer.from(unescaped, 'latin1');
}

export function parseBytea(text: string): string {
  return toBytea(text.startsWith('\\x') ? decodeHex(text.slice(2)) : decodeEscapes(text));
}

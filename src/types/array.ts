import { type DogearError, quoted, sqlError, unsupported } from './errors.js';
import { checkTextLength, trimSpace } from './text.js';

// An array is held as PostgreSQL's text for it, such as {1,NULL,"a b"}. It has one dimension, which starts at 1.

/** The text of one element, or null for NULL. */
export type Item = string | null;

export function moreDimensions(): DogearError {
  return unsupported('an array of more than one dimension');
}

export function otherBounds(): DogearError {
  return unsupported('an array with explicit bounds');
}

function malformed(text: string): DogearError {
  return sqlError('invalid_text_representation', `malformed array literal: ${quoted(text)}`);
}

const SPACE = /[ \t-\r]/;

function skipSpace(text: string, from: number): number {
  let at = from;
  while (SPACE.test(text.charAt(at))) at++;
  return at;
}

/** Reads the element at `start`, and returns it with the position of what follows. Undefined if it is malformed. */
function readItem(text: string, start: number): [Item, number] | undefined {
  const isQuoted = text[start] === '"';
  let item = '';
  let from = isQuoted ? start + 1 : start;
  for (let at = from; at < text.length; at++) {
    const char = text[at];
    if (char === '\\') {
      item += text.slice(from, at) + text.charAt(++at);
      from = at + 1;
    } else if (isQuoted) {
      if (char === '"') return [item + text.slice(from, at), skipSpace(text, at + 1)];
    } else if (char === ',' || char === '}') {
      if (at === start) return undefined;
      let end = at;
      while (end > from && SPACE.test(text[end - 1])) end--;
      const rest = text.slice(from, end);
      return [item === '' && /^null$/i.test(rest) ? null : item + rest, at];
    } else if (char === '"' || char === '{') {
      return undefined;
    }
  }
  return undefined;
}

export function splitArray(written: string): Item[] {
  const text = trimSpace(written);
  if (/^\[[\d\s:+\-[\]]+=/.test(text)) throw otherBounds();
  if (!text.startsWith('{')) throw malformed(written);
  const items: Item[] = [];
  let at = skipSpace(text, 1);
  if (text[at] === '{') throw moreDimensions();
  for (let more = text[at] !== '}'; more;) {
    const read = readItem(text, at);
    if (!read) throw malformed(written);
    items.push(read[0]);
    more = text[read[1]] === ',';
    at = more ? skipSpace(text, read[1] + 1) : read[1];
  }
  if (text[at] !== '}' || at !== text.length - 1) throw malformed(written);
  return items;
}

/** An element as it stands between an array's braces. */
export function quoteItem(item: Item): string {
  if (item === null) return 'NULL';
  return /^(?:null)?$|[{}",\\ \t-\r]/i.test(item) ? `"${item.replace(/["\\]/g, '\\$&')}"` : item;
}

export function joinArray(items: readonly Item[]): string {
  let length = 0;
  const written = items.map((item) => {
    const text = quoteItem(item);
    checkTextLength((length += text.length + 1));
    return text;
  });
  return `{${written.join(',')}}`;
}

import { type Item, joinArray, splitArray } from '../../types/array.js';
import { checkTextLength } from '../../types/text.js';
import { polymorphic } from '../polymorphic.js';
import type { ScalarFunction } from '../scalar-function.js';
import { listedRows, type SetFunction } from '../set-function.js';
import { withOptional } from '../signature.js';
import { checkSearch } from '../text/search.js';

function toText(array: string | null, delimiter: string | null, nullText: string | null = null): string | null {
  if (array === null || delimiter === null) return null;
  const texts = splitArray(array).flatMap((item) => item ?? nullText ?? []);
  checkTextLength(texts.reduce((length, text) => length + text.length + delimiter.length, -delimiter.length));
  return texts.join(delimiter);
}

/** A NULL delimiter splits at every character, and an empty one nowhere. */
function splitText(text: string, delimiter: string | null, nullText: string | null = null): Item[] {
  if (text === '') return [];
  checkSearch(text, delimiter ?? '');
  const parts = delimiter === null ? Array.from(text) : delimiter === '' ? [text] : text.split(delimiter);
  return parts.map((part) => (part === nullText ? null : part));
}

function fromText(text: string | null, delimiter: string | null, nullText?: string | null): string | null {
  return text === null ? null : joinArray(splitText(text, delimiter, nullText));
}

const TO_TEXT = { returns: 'text', nulls: 'both', body: toText } as const;
const FROM_TEXT = { name: 'string_to_array', returns: 'text[]', nulls: 'both', body: fromText } as const;

export const ARRAY_STRINGS: readonly ScalarFunction[] = [
  ...polymorphic(
    {
      name: 'array_to_string',
      args: ['anyarray', 'text'],
      summary:
        'The elements with a delimiter between them. NULLs are left out, unless a third argument stands for them.',
    },
    () => TO_TEXT,
  ),
  ...polymorphic({ name: 'array_to_string', args: ['anyarray', 'text', 'text'] }, () => TO_TEXT),
  {
    ...FROM_TEXT,
    args: ['text', 'text'],
    summary: 'The parts between the delimiters. Those that equal a third argument become NULL.',
  },
  { ...FROM_TEXT, args: ['text', 'text', 'text'] },
];

export const STRING_TO_TABLE = withOptional<SetFunction>(
  {
    name: 'string_to_table',
    args: ['text', 'text'],
    columns: [{ type: 'text' }],
    takesNulls: true,
    body: (text: string | null, delimiter: string | null, nullText?: string | null) =>
      listedRows(['text'], [splitText(text ?? '', delimiter, nullText)]),
    summary: 'As `string_to_array`, with a row for each part.',
  },
  ['text'],
);

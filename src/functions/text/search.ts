import { sqlError } from '../../types/errors.js';
import { characterCount, checkTextLength } from '../../types/text.js';
import { alias, type ScalarFunction } from '../scalar-function.js';
import { checkSteps } from './step-budget.js';

/** V8 finds a text up to this long in linear time. */
const LINEAR_SEARCH = 250;

export function checkSearch(text: string, sought: string): void {
  checkSteps(Math.max(0, text.length - sought.length) * (sought.length - LINEAR_SEARCH));
}

/** An empty delimiter occurs nowhere. */
function fields(text: string, delimiter: string): string[] {
  checkSearch(text, delimiter);
  return delimiter === '' ? [text] : text.split(delimiter);
}

function position(text: string, sought: string): number {
  checkSearch(text, sought);
  const index = text.indexOf(sought);
  return index < 0 ? 0 : characterCount(text.slice(0, index)) + 1;
}

function replace(text: string, sought: string, replacement: string): string {
  const kept = fields(text, sought);
  checkTextLength(text.length + (kept.length - 1) * (replacement.length - sought.length));
  return kept.join(replacement);
}

function splitPart(text: string, delimiter: string, number: number): string {
  if (number === 0) throw sqlError('invalid_parameter_value', 'field position must not be zero');
  return fields(text, delimiter).at(number > 0 ? number - 1 : number) ?? '';
}

function translate(text: string, from: string, to: string): string {
  const targets = to[Symbol.iterator]();
  const replacements = new Map<string, string>();
  for (const character of from) {
    const target = targets.next().value ?? '';
    if (!replacements.has(character)) replacements.set(character, target);
  }
  return Array.from(text, (character) => replacements.get(character) ?? character).join('');
}

const STRPOS: ScalarFunction = {
  name: 'strpos',
  args: ['text', 'text'],
  returns: 'integer',
  body: position,
  summary: 'Where the second text first occurs in the first, or 0.',
};

const STARTS_WITH: ScalarFunction = {
  name: 'starts_with',
  args: ['text', 'text'],
  returns: 'boolean',
  body: (text: string, prefix: string) => Number(text.startsWith(prefix)),
  summary: 'Whether the first text begins with the second.',
};

export const SEARCHES: readonly ScalarFunction[] = [
  STRPOS,
  { ...STRPOS, name: 'position', summary: '`position(a IN b)` is `strpos(b, a)`.' },
  STARTS_WITH,
  ...alias('^@', [STARTS_WITH]),
  {
    name: 'replace',
    args: ['text', 'text', 'text'],
    returns: 'text',
    body: replace,
    summary: 'Replaces each occurrence of the second text by the third.',
  },
  {
    name: 'translate',
    args: ['text', 'text', 'text'],
    returns: 'text',
    body: translate,
    summary: 'Replaces each character of the second text by its counterpart in the third, or by nothing.',
  },
  {
    name: 'split_part',
    args: ['text', 'text', 'integer'],
    returns: 'text',
    body: splitPart,
    summary: 'One field of a delimited text, counted from 1, or from the end if negative.',
  },
];

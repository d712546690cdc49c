import { sqlError } from '../../../types/errors.js';
import { LIMITS } from '../../../types/limits.js';
import { checkEscape } from '../like.js';
import { tooComplex } from './syntax.js';

const OUTSIDE_BRACKETS: Readonly<Record<string, string | undefined>> = {
  '%': '.*',
  _: '.',
  '(': '(?:',
  '\\': '\\\\',
  '.': '\\.',
  '^': '\\^',
  $: '\\$',
};

/** Two markers cut the pattern in three. The first part takes as little as it can, and the second is captured. */
const MARKERS = ['){1,1}?(', '){1,1}(?:'];

/** A pattern of SIMILAR TO as a regular expression. */
export function similarToRegex(pattern: string, escape = '\\'): string {
  checkEscape(escape);
  if (pattern.length > LIMITS.regexSize) throw tooComplex();
  let result = '';
  let [markers, depth, escaped] = [0, 0, false];
  /** Within the outermost brackets: what has been read, as long as a `]` would still stand for itself. */
  let opening: string | undefined;
  for (const character of pattern) {
    if (escaped && character === '"' && depth === 0) {
      if (markers === MARKERS.length) {
        throw sqlError('invalid_use_of_escape_character', 'a pattern may have at most two escaped double quotes');
      }
      result += MARKERS[markers++];
    } else if (escaped) {
      result += `\\${character}`;
      opening = undefined;
    } else if (character !== escape && depth > 0) {
      result += character === '\\' ? '\\\\' : character;
      if (character === '[') depth++;
      if (character === ']' && !opening) depth--;
      opening = character === '^' && opening === '[' ? '[^' : undefined;
    } else if (character !== escape) {
      result += OUTSIDE_BRACKETS[character] ?? character;
      if (character === '[') [depth, opening] = [1, '['];
    }
    escaped = !escaped && character === escape;
  }
  return `^(?:${result})$`;
}

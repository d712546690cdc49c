import { LRUCache } from 'lru-cache';
import { limitError } from '../../../types/errors.js';
import { LIMITS } from '../../../types/limits.js';

// prettier-ignore
const PATTERNS = [
  'A.D.', 'A.M.', 'AD', 'AM', 'B.C.', 'BC', 'CC', 'DAY', 'DDD', 'DD', 'DY', 'D', 'FF1', 'FF2', 'FF3', 'FF4', 'FF5', 'FF6',
  'FX', 'HH24', 'HH12', 'HH', 'IDDD', 'ID', 'IW', 'IYYY', 'IYY', 'IY', 'I', 'J', 'MI', 'MM', 'MONTH', 'MON', 'MS', 'OF',
  'P.M.', 'PM', 'Q', 'RM', 'SSSSS', 'SSSS', 'SS', 'TZH', 'TZM', 'TZ', 'US', 'WW', 'W', 'Y,YYY', 'YYYY', 'YYY', 'YY', 'Y',
] as const;

export type PatternName = (typeof PATTERNS)[number];

export interface Pattern {
  readonly kind: 'pattern';
  readonly name: PatternName;
  /** As written: its case is that of the output. */
  readonly text: string;
  /** `FM` drops padding. `TM` asks for translated names, which in the C locale only drops theirs. */
  readonly prefix?: string;
  /** `TH` or `th`, for an ordinal number. */
  readonly ordinal?: string;
}

/** Text to copy. In input, a `separator` matches more loosely than a `character`. */
interface Filler {
  readonly kind: 'separator' | 'character';
  readonly text: string;
}

export type Template = readonly (Pattern | Filler)[];

export const ROMAN_MONTHS = 'I II III IV V VI VII VIII IX X XI XII'.split(' ');

export const SEPARATOR = /[\t-\r -/:-@[-`{-~]/;

const SPELLINGS = ['Day', 'Dy', 'Month', 'Mon', ...PATTERNS, ...PATTERNS.map((name) => name.toLowerCase())];
const NAME = SPELLINGS.join('|').replaceAll('.', '\\.');
const ITEM = new RegExp(String.raw`(FM|fm|TM|tm)?(?:(${NAME})(?:(TH|th)|SP)?|"((?:\\.|[^"])*)"?|\\(")|(.)|$)`, 'gsuy');

function parseTemplate(text: string): Template {
  return [...text.matchAll(ITEM)].flatMap((match: (string | undefined)[]): Template => {
    const [, prefix, name, ordinal, quotation, quote, other = quote] = match;
    if (name) {
      return [
        {
          kind: 'pattern',
          name: name.toUpperCase() as PatternName,
          text: name,
          prefix: prefix?.toUpperCase(),
          ordinal,
        },
      ];
    }
    if (other) return [{ kind: SEPARATOR.test(other) ? 'separator' : 'character', text: other }];
    return Array.from(quotation?.replace(/\\(.)/gs, '$1') ?? '', (text) => ({ kind: 'character', text }));
  });
}

const templates = new LRUCache<string, Template>({ maxSize: 100_000, sizeCalculation: (_, text) => text.length + 1 });

/** The format of `to_char`, `to_date` or `to_timestamp`. */
export function templateOf(text: string): Template {
  if (text.length > LIMITS.dateTemplateLength) {
    throw limitError(
      'program_limit_exceeded',
      `a date format may have at most ${LIMITS.dateTemplateLength} characters`,
    );
  }
  let template = templates.get(text);
  if (!template) templates.set(text, (template = parseTemplate(text)));
  return template;
}

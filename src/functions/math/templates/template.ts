import { LRUCache } from 'lru-cache';
import { limitError, sqlError } from '../../../types/errors.js';
import { LIMITS } from '../../../types/limits.js';

export type Token =
  { readonly key: string; readonly isLower: boolean } | { readonly key: 'text'; readonly text: string };

/** The format of `to_char` or `to_number` for numbers. */
export interface NumberTemplate {
  readonly tokens: readonly Token[];
  /** The keys that occur. `D` counts as `.` and `G` as `,`. */
  readonly keys: ReadonlySet<string>;
  /** The places for digits before the point, after it, and after `V`. */
  readonly before: number;
  readonly after: number;
  readonly shift: number;
  /** The first place that is filled with a zero, from 0; and the last place that is, from 1. */
  readonly firstZero: number;
  readonly lastZero: number;
  /** The places that precede an `S` that stands before the point. */
  readonly beforeSign: number | undefined;
}

const TOKEN =
  /(EEEE|eeee|FM|fm|MI|mi|PL|pl|PR|pr|RN|rn|SG|sg|SP|sp|TH|th|[,.09BCDGLSVbcdglsv])|"((?:\\.|[^"])*)"?|\\(")|(.)/gsu;

/** The keys that each key may not follow. */
const CLASHES: Readonly<Record<string, readonly string[] | undefined>> = {
  9: ['PR'],
  0: ['PR'],
  '.': ['.', 'V'],
  V: ['.'],
  S: ['S', 'PL', 'MI', 'SG', 'PR'],
  MI: ['S'],
  PL: ['S'],
  SG: ['S'],
  PR: ['S', 'PL', 'MI', 'SG'],
  RN: ['RN'],
  EEEE: ['FM', 'S', 'PL', 'MI', 'SG', 'PR', 'RN', 'V'],
};

function parse(source: string): NumberTemplate {
  if (source.length > LIMITS.numberTemplate) {
    throw limitError('program_limit_exceeded', `a number format may have at most ${LIMITS.numberTemplate} characters`);
  }
  const tokens: Token[] = [];
  const keys = new Set<string>();
  let [before, after, shift, firstZero, lastZero] = [0, 0, 0, Infinity, 0];
  let beforeSign: number | undefined;
  for (const match of source.matchAll(TOKEN)) {
    const [written, quoted, quote, other] = match.slice(1) as (string | undefined)[];
    if (!written) {
      tokens.push({ key: 'text', text: quoted?.replace(/\\(.)/gsu, '$1') ?? quote ?? other ?? '' });
      continue;
    }
    const key = written.toUpperCase().replace(/^D$/, '.').replace(/^G$/, ',');
    const clash = keys.has('EEEE') ? 'EEEE' : CLASHES[key]?.find((earlier) => keys.has(earlier));
    if (clash) throw sqlError('syntax_error', `"${key}" cannot follow "${clash}" in a number format`);
    if (key === '0' && !keys.has('.')) firstZero = Math.min(firstZero, before);
    if (key === 'S' && !keys.has('.')) beforeSign = before;
    if (key === '9' && keys.has('V')) shift++;
    else if ((key === '9' || key === '0') && keys.has('.')) after++;
    else if (key === '9' || key === '0') before++;
    if (key === '0') lastZero = before + after;
    keys.add(key);
    tokens.push({ key, isLower: written !== written.toUpperCase() });
  }
  return { tokens, keys, before, after, shift, firstZero, lastZero, beforeSign };
}

const parsed = new LRUCache<string, NumberTemplate>({ max: 100, memoMethod: parse });

export function numberTemplate(source: string): NumberTemplate {
  return parsed.memo(source);
}

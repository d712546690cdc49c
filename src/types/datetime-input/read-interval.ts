import { badFormat, fieldOverflow, ifWellFormed } from './faults.js';
import { IntervalSum } from './interval-sum.js';
import { readIsoInterval } from './iso-interval.js';
import { readClock, type Token, tokenize } from './tokens.js';
import { KEYWORDS, type Unit, unitNamed } from './words.js';

const ROOM = 256;
const SECOND_UNITS: readonly Unit[] = ['second', 'millisecond', 'microsecond'];

/** What a qualifier such as `MINUTE TO SECOND` says about numbers without a unit. */
export interface Qualifier {
  readonly last: Unit;
  readonly minuteToSecond: boolean;
}

function setClock(sum: IntervalSum, text: string, inMinutes: boolean): void {
  const { hours, micros } = readClock(text.replace(/^[+-]/, ''), inMinutes);
  // As in PostgreSQL, this replaces what a fraction of days to its right has spilled.
  sum.micros = BigInt(micros);
  sum.add('hour', hours);
  if (text[0] === '-') sum.micros = -sum.micros;
}

/** Adds a number, or years and months such as `1-6`. Returns the units that it has filled. */
function addNumber(sum: IntervalSum, text: string, unit: Unit | undefined): readonly Unit[] {
  const parts: (string | undefined)[] | null = /^([+-]?)(\d*)(?:-(-?\d+|)|(\.\d*))?$/.exec(text);
  if (!parts) throw badFormat();
  const [, sign, digits = '', months, decimals = ''] = parts;
  const signum = sign === '-' ? -1 : 1;
  if (months !== undefined) {
    if (Number(months) < 0 || Number(months) > 11) throw fieldOverflow();
    sum.add('month', BigInt(signum) * (BigInt(digits) * 12n + BigInt(months)));
    return ['month'];
  }
  if (!unit) throw badFormat();
  const fraction = signum * Number(`0${decimals}`);
  sum.add(unit, BigInt(signum) * BigInt(digits), fraction);
  return unit === 'second' && fraction !== 0 ? SECOND_UNITS : [unit];
}

/** Reads from the right, so that each unit is known before its number. */
function addQuantities(tokens: readonly Token[], qualifier: Qualifier): IntervalSum {
  const sum = new IntervalSum();
  const filled = new Set<Unit>();
  const fill = (units: readonly Unit[]) => {
    if (units.some((each) => filled.has(each))) throw badFormat();
    for (const each of units) filled.add(each);
  };
  const ago = tokens.at(-1)?.text === 'ago';
  let unit = ago ? undefined : qualifier.last;
  let awaitsNumber = false;
  for (const { kind, text } of tokens.toReversed().slice(Number(ago))) {
    if (kind === 'word') {
      if (awaitsNumber) throw badFormat();
      awaitsNumber = KEYWORDS.get(text) !== 'filler';
      unit = awaitsNumber ? unitNamed(text) : qualifier.last;
      if (!unit) throw badFormat();
      continue;
    }
    awaitsNumber = false;
    if (text.includes(':')) {
      // PostgreSQL reports any fault of a signed clock as one of format.
      try {
        setClock(sum, text, qualifier.minuteToSecond);
      } catch (fault) {
        throw kind === 'clock' ? fault : badFormat();
      }
      fill(['hour', 'minute', ...SECOND_UNITS]);
      unit = 'day';
    } else {
      const units = addNumber(sum, text, unit);
      fill(units);
      unit = units[0] === 'hour' ? 'day' : units[0];
    }
  }
  if (awaitsNumber || filled.size === 0) throw badFormat();
  if (ago) sum.negate();
  return sum;
}

/** Reads PostgreSQL's, the SQL standard's or ISO 8601's notation. A number is the sign of an infinite interval. */
export function readInterval(text: string, qualifier: Qualifier): IntervalSum | number {
  const read = () => {
    const tokens = tokenize(text, ROOM);
    if (tokens.length === 1 && /^[+-]?infinity$/.test(tokens[0].text)) return tokens[0].text[0] === '-' ? -1 : 1;
    return addQuantities(tokens, qualifier);
  };
  return ifWellFormed(read) ?? readIsoInterval(text);
}

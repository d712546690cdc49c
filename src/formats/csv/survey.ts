import type { TextColumn } from '../../vector/column.js';
import type { ColumnScan } from '../column-scan.js';
import type { DateOrder, ReadOptions } from '../incoming-file.js';
import { ANY_TYPE, plainTypesOf, preferredType, TIME_TYPES, typesOfText, WHOLE_TYPES } from '../infer-type.js';
import { scannedNumber } from '../scan-cell.js';
import { localDates, localNumbers } from './respell-bytes.js';
import type { Tally } from './split-cells.js';
import { type DecimalMark, isoDate, needsOrder, NULL_WORDS, plainNumber } from './spellings.js';

export interface Example {
  readonly line: number;
  readonly text: string;
}

/** What the cells of a column allow, before it is known how the file spells numbers and dates. */
export interface Survey {
  /** The types that keep every value, for each decimal mark. */
  point: number;
  comma: number;
  /** The first cell of each kind that was met. */
  readonly first: Partial<Record<Kind, Example>>;
  /** How many cells have a type other than text, and how many have none. Counting ends after a few that have none. */
  typed: number;
  untyped: number;
  nullWords?: Tally;
}

/**
 * A cell that can be read only with one decimal mark or in one order; a number that the two marks read differently,
 * by the mark in it; a number or a date that had to be rewritten; anything else that is not plain; and plain text.
 */
type Kind = DecimalMark | DateOrder | 'either .' | 'either ,' | 'number' | 'date' | 'odd' | 'text';

export interface Conventions extends Pick<ReadOptions, 'decimal_mark' | 'date_order' | 'null_text'> {
  /** Files with semicolons mostly come from where the decimal mark is a comma. */
  readonly hasSemicolons: boolean;
  /** If so, `""` is how the file leaves out a number. If not, it is empty text. */
  readonly quotesAll: boolean;
}

const ENOUGH_UNTYPED = 20;
const LONGEST_VALUE = 1100;
const [POINT, MINUS, ZERO] = [0x2e, 0x2d, 0x30];

export function emptySurvey(): Survey {
  return { point: ANY_TYPE, comma: ANY_TYPE, first: {}, typed: 0, untyped: 0 };
}

export function addTallies(a: Tally | undefined, b: Tally | undefined): Tally | undefined {
  return a && b ? { count: a.count + b.count, line: a.line } : (a ?? b);
}

export function joinSurveys(a: Survey, later: Survey): Survey {
  return {
    point: a.point & later.point,
    comma: a.comma & later.comma,
    first: { ...later.first, ...a.first },
    typed: a.typed + later.typed,
    untyped: a.untyped + later.untyped,
    nullWords: addTallies(a.nullWords, later.nullWords),
  };
}

/** Telephone numbers, addresses and versions have groups of digits too. */
function couldBeCode(text: string, { hasSemicolons, decimal_mark: mark }: Conventions): boolean {
  if (/^\d+( \d+)+$/.test(text)) return !mark;
  return /^\d+(\.\d+){2,}$/.test(text) && !mark && !hasSemicolons;
}

/** Returns whether the text is a number. */
function observeNumber(survey: Survey, example: Example, conventions: Conventions): boolean {
  const { text } = example;
  if (couldBeCode(text, conventions)) return false;
  const point = conventions.decimal_mark === ',' ? undefined : plainNumber(text, '.');
  const comma = conventions.decimal_mark === '.' ? undefined : plainNumber(text, ',');
  const pointTypes = point === undefined ? 0 : typesOfText(point);
  const commaTypes = comma === undefined ? 0 : typesOfText(comma);
  if (!pointTypes && !commaTypes) return false;
  survey.point &= pointTypes;
  survey.comma &= commaTypes;
  if (!pointTypes || !commaTypes) survey.first[pointTypes ? '.' : ','] ??= example;
  else if (point !== comma) survey.first[text.includes(',') ? 'either ,' : 'either .'] ??= example;
  if ((point ?? comma) !== text) survey.first.number ??= example;
  return true;
}

/** The types that would keep the text as a date or a timestamp. */
function observeDate(survey: Survey, example: Example, { date_order: order }: Conventions): number {
  const { text } = example;
  // 1.2.10 is a version.
  if (!order && /^(\d\.\d\d?|\d\d\.\d)\.\d\d$/.test(text)) return 0;
  const dayFirst = isoDate(text, order ?? 'dmy');
  const isSettled = order ?? (dayFirst && survey.first.dmy);
  const monthFirst = isSettled || !needsOrder(text) ? dayFirst : isoDate(text, 'mdy');
  const iso = dayFirst ?? monthFirst;
  if (iso === undefined) return 0;
  if (!dayFirst || !monthFirst) survey.first[dayFirst ? 'dmy' : 'mdy'] ??= example;
  survey.first.date ??= example;
  return typesOfText(iso);
}

function observeOdd(survey: Survey, written: string, line: number, conventions: Conventions): void {
  const text = written.trim();
  const example = { line, text };
  survey.first.odd ??= example;
  if (text === '' || conventions.null_text?.includes(text)) return;
  if (NULL_WORDS.includes(text)) {
    survey.nullWords = addTallies(survey.nullWords, { count: 1, line });
  } else if (observeNumber(survey, example, conventions)) {
    survey.typed++;
  } else {
    const isWord = !/\d/.test(text);
    const types = isWord ? typesOfText(text) : observeDate(survey, example, conventions);
    survey.point &= types;
    survey.comma &= types;
    if (types) survey.typed++;
    else survey.untyped++;
    if (!types) survey.first.text ??= example;
  }
}

/** Whether a plain number with a point is like 1.234, where the point could also part thousands. */
function couldBeGrouped(bytes: Buffer, start: number, end: number): boolean {
  const first = bytes[start] === MINUS ? start + 1 : start;
  return bytes[end - 4] === POINT && end - first <= 7 && bytes[first] !== ZERO;
}

function firstEmptyText({ entries: { offsets }, values, nulls }: TextColumn): number {
  for (let row = 0; row < values.length; row++)
    if (offsets[values[row]] === offsets[values[row] + 1] && (nulls === null || nulls[row] === 0)) return row;
  return -1;
}

/** Whether the cells after a plain one, which has these types, can show nothing new. */
function areRestAlike(scan: ColumnScan, types: number, isFraction: boolean, isMarkShown: boolean): boolean {
  if (types & TIME_TYPES) return scan.times.others === 0 && scan.times.areAlike;
  if (!(types & WHOLE_TYPES) || scan.numbers.others > 0 || !scan.numbers.areShort) return false;
  return isFraction ? isMarkShown : scan.numbers.greatestScale === 0;
}

/**
 * Whether all the cells are spelled in the local way that some have shown, so that the rest can show nothing new.
 * Undefined while none has.
 */
function areAllLocal(survey: Survey, cells: TextColumn, { date_order }: Conventions): boolean | undefined {
  const { first } = survey;
  const order = first.dmy ? 'dmy' : first.mdy ? 'mdy' : first.date && date_order;
  if (order) return localDates(cells, order)?.times.areAlike === true;
  const mark = first[','] ? ',' : first['.'] && '.';
  if (!mark || !first.number) return undefined;
  const numbers = localNumbers(cells, mark)?.numbers;
  // The cells so far may all be whole.
  const isWhole = preferredType(mark === ',' ? survey.comma : survey.point) === 'bigint';
  return numbers?.areShort === true && !(isWhole && numbers.greatestScale > 0);
}

export function surveyColumn(scan: ColumnScan, lines: Float64Array, conventions: Conventions): Survey {
  const { entries, values } = scan.cells;
  const { bytes, offsets } = entries;
  const survey = emptySurvey();
  const { first } = survey;
  const pointIsPlain = conventions.decimal_mark !== ',';
  let [point, comma, plain] = [ANY_TYPE, ANY_TYPE, 0];
  let isLocal: boolean | undefined;
  for (let row = 0; row < values.length && survey.untyped < ENOUGH_UNTYPED; row++) {
    const start = offsets[values[row]];
    const end = offsets[values[row] + 1];
    if (end === start) continue;
    const types = plainTypesOf(bytes, start, end, point);
    const isFraction = (types & WHOLE_TYPES) !== 0 && scannedNumber.scale > 0;
    if (types === 0 || (isFraction && !pointIsPlain)) {
      observeOdd(survey, bytes.toString('utf8', start, Math.min(end, start + LONGEST_VALUE)), lines[row], conventions);
      if (end - start > LONGEST_VALUE) point = comma = 0;
      if (!(isLocal ??= areAllLocal(survey, scan.cells, conventions))) continue;
      plain += values.length - row - 1;
      break;
    }
    plain++;
    point &= types;
    if (!isFraction) {
      comma &= types;
    } else if (couldBeGrouped(bytes, start, end)) {
      comma &= WHOLE_TYPES;
      first['either .'] ??= { line: lines[row], text: entries.get(values[row]) };
    } else {
      comma = 0;
      first['.'] ??= { line: lines[row], text: entries.get(values[row]) };
    }
    if (first.odd || !areRestAlike(scan, types, isFraction, comma === 0)) continue;
    plain += values.length - row - 1;
    break;
  }
  const emptyText = conventions.quotesAll || first.text ? -1 : firstEmptyText(scan.cells);
  if (emptyText >= 0) [point, comma, first.text] = [0, 0, { line: lines[emptyText], text: '' }];
  return { ...survey, point: survey.point & point, comma: survey.comma & comma, typed: survey.typed + plain };
}

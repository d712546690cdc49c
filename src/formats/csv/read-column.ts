import { DogearError, quoted, sqlError } from '../../types/errors.js';
import { type SqlType, TYPES } from '../../types/sql-type.js';
import { type Column, type TextColumn, textColumn } from '../../vector/column.js';
import { TextBuilder } from '../../vector/text-entries.js';
import type { ColumnScan } from '../column-scan.js';
import { type CellErrorHandler, convertCells } from '../convert-cells.js';
import type { Respelling } from './readings.js';
import { localDates, localNumbers } from './respell-bytes.js';
import { type DecimalMark, hasDate, isoDate, needsOrder, NULL_WORDS, plainNumber } from './spellings.js';

export const MARK_NAMES = { '.': 'point', ',': 'comma' };

/** What people write for a missing value. */
const MISSING = /^(#?n\/?a|none|nil|null|missing|unknown|[-?.\u2013\u2014]+|#[a-z/0]+[!?])$/i;

export function nullAdvice(text: string): string | undefined {
  return MISSING.test(text) ? `if that means no value, give null_text=${text}` : undefined;
}

function respellNumber(written: string, mark: DecimalMark | undefined): string | DogearError {
  // A column with currency signs is a number only if the user has said so.
  const text = written.replace(/(?<!\d\s?)\p{Sc}\s?|\s?\p{Sc}$/u, '') || written;
  const plain = mark && plainNumber(text, mark);
  if (plain) return plain;
  const [point, comma] = [plainNumber(text, '.'), plainNumber(text, ',')];
  if (mark && (point ?? comma))
    return sqlError(
      'invalid_text_representation',
      `${quoted(text)} is not a number with a decimal ${MARK_NAMES[mark]}`,
    );
  if (!point || !comma || point === comma) return point ?? comma ?? written;
  const message = `${quoted(text)} could be ${point} or ${comma}; give decimal_mark=point or decimal_mark=comma`;
  return sqlError('invalid_text_representation', message, { hint: 'To keep the text, give types=COLUMN:text.' });
}

/** A date like 1/2/2024 is never left to the type's own parser, which takes the month first. */
function respellDate(text: string, { order }: Respelling): string | DogearError {
  if (!needsOrder(text)) return isoDate(text, 'ymd') ?? text;
  const [one, other] = order ? [isoDate(text, order)] : [isoDate(text, 'dmy'), isoDate(text, 'mdy')];
  if (one && other && one !== other) {
    const message = `${quoted(text)} could have the day or the month first; give date_order=dmy or date_order=mdy`;
    return sqlError('invalid_datetime_format', message, { hint: 'To keep the text, give types=COLUMN:text.' });
  }
  const how = order ? ` in the order ${order}` : '';
  return one ?? other ?? sqlError('datetime_field_overflow', `${quoted(text)} is not a date${how}`);
}

export function respell(text: string, { name }: SqlType, respelling: Respelling): string | DogearError {
  if (TYPES[name].category === 'number') return respellNumber(text, respelling.mark);
  return hasDate(name) ? respellDate(text, respelling) : text;
}

/** Whether the type's values may be respelled, and could not be mistaken for a word that means NULL. */
export function isRespelled({ name }: SqlType): boolean {
  return TYPES[name].storage !== 'text' || name === 'uuid' || name === 'interval';
}

/** Cells that repeat, as dates do, are rewritten once, unless there are more than this. */
const REMEMBERED = 4096;

function rewritten({ entries, values }: TextColumn, rewrite: (text: string, row: number) => string): TextColumn {
  const builder = new TextBuilder(values.length);
  const known = new Map<string, string>();
  values.forEach((entry, row) => {
    const text = entries.get(entry);
    const isRemembering = known.size < REMEMBERED;
    const plain = (isRemembering ? known.get(text) : undefined) ?? rewrite(text, row);
    if (isRemembering) known.set(text, plain);
    builder.pushString(plain);
  });
  return textColumn(builder.entries());
}

function localCells(cells: TextColumn, { name }: SqlType, { mark, order }: Respelling): ColumnScan | undefined {
  if (TYPES[name].category === 'number') return localNumbers(cells, mark);
  return hasDate(name) ? localDates(cells, order) : undefined;
}

/** Reads one of the columns that `splitCells` gave as a type. */
export function readColumn(
  scan: ColumnScan,
  type: SqlType,
  respelling: Respelling | undefined,
  nullTexts: readonly string[],
  fail: CellErrorHandler,
): Column {
  const { cells } = scan;
  if (TYPES[type.name].category === 'string') {
    const builder = new TextBuilder(cells.values.length, 0);
    builder.pushEntries(cells.entries, cells.values);
    return convertCells(textColumn(builder.entries(), cells.nulls), type, fail);
  }
  const rewrite = (written: string, row: number) => {
    const text = written.trim();
    if (text === '' || NULL_WORDS.includes(text) || nullTexts.includes(text)) return '';
    const plain = respell(text, type, respelling ?? {});
    return plain instanceof DogearError ? fail(plain, row) : plain;
  };
  const failWithAdvice: CellErrorHandler = (error, row) => {
    const advice = nullAdvice(cells.entries.get(cells.values[row]).trim());
    return fail(advice ? new DogearError(error.code, `${error.message}; ${advice}`, error.details) : error, row);
  };
  if (!respelling || !isRespelled(type)) return convertCells(cells, type, failWithAdvice, scan);
  // A cell in quotes may yet be one of the `nullTexts`, such as -999.
  const local = nullTexts.some((text) => /\d/.test(text)) ? undefined : localCells(cells, type, respelling);
  return convertCells(local?.cells ?? rewritten(cells, rewrite), type, failWithAdvice, local);
}

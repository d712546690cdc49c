import { z } from 'zod';
import { DATE_ORDERS } from '../src/formats/incoming-file.js';
import { LOAD_FORMATS } from '../src/tables/file-readers.js';
import { oneOf, text, wholeNumber } from './http/input.js';

/** An option that may be given more than once. */
const repeated = z.preprocess((value) => [value].flat(), z.array(text));

/** Items with commas between them, outside parentheses. */
const list = repeated.transform((texts) =>
  texts.flatMap((all) => all.split(/,(?![^(]*\))/).map((item) => item.trim())),
);

const delimiter = text
  .transform((given) => (given === 'tab' || given === '\\t' ? '\t' : given))
  .refine((given) => /^(?!")[\t -~]$/.test(given), { error: 'must be "tab" or one ASCII character, not a quote' });

const types = list
  .refine((items) => items.every((item) => /.:./.test(item)), { error: 'must be like zip:text,price:numeric(9,2)' })
  .transform((items) => items.map((item) => item.split(/:(?!.*:)/).map((part) => part.trim()) as [string, string]));

/** The options of a load, from text. The route has them under these names, and the commands with `-` for `_`. */
export const loadOptionsSchema = z.object({
  format: oneOf(LOAD_FORMATS)
    .optional()
    .describe(`the file's format: ${LOAD_FORMATS.join(', ')}`),
  mode: oneOf(['append', 'replace', 'upsert']).default('append').describe('append, replace or upsert'),
  key: list.optional().describe("the columns of a new table's primary key"),
  types: types.optional().describe('types for columns of a new table, like zip:text,price:numeric(9,2)'),
  delimiter: delimiter.optional().describe('the character between cells, or "tab"'),
  quotes: oneOf(['double', 'none']).optional().describe('double, or none if quotes in a CSV file are just characters'),
  header_row: wholeNumber(0, 10_000).optional().describe('the line that names the columns, or 0 if none does'),
  date_order: oneOf(DATE_ORDERS).optional().describe('dmy, mdy or ymd, for dates like 01/02/03'),
  decimal_mark: z
    .preprocess(
      (mark) => (mark === 'point' ? '.' : mark === 'comma' ? ',' : mark),
      z.enum(['.', ','], { error: 'must be point or comma' }),
    )
    .optional()
    .describe('point or comma, for numbers like 1.234'),
  null_text: list.optional().describe('cells that stand for NULL, like NA,-'),
  empty_rows: oneOf(['skip', 'keep']).optional().describe('skip CSV rows that have no value, or keep them as NULLs'),
  encoding: text.optional().describe('the encoding of a CSV file that is not UTF-8, like windows-1252'),
  rows_key: text.optional().describe('the member of a JSON object that holds the rows, if it is not "data"'),
  nanoseconds: oneOf(['refuse', 'truncate'])
    .optional()
    .describe('refuse times in Parquet and Arrow that have nanoseconds, or truncate them'),
});

export type LoadOptions = z.infer<typeof loadOptionsSchema>;

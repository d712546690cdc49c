import { quoted, sqlError } from '../../types/errors.js';
import { parseInteger } from '../../types/integer.js';
import { COLUMN_TYPES, TYPES, type Value } from '../../types/sql-type.js';
import { characterCount, checkTextLength } from '../../types/text.js';
import { PRINT } from '../casts.js';
import type { ScalarFunction } from '../scalar-function.js';
import { quoteIdentifier, quoteLiteral } from './quoting.js';
import { pad } from './strings.js';

type Argument = string | null;

function joined(separator: Argument, ...values: Argument[]): Argument {
  if (separator === null) return null;
  const texts = values.filter((value) => value !== null);
  checkTextLength(texts.reduce((length, text) => length + separator.length + text.length, -separator.length));
  return texts.join(separator);
}

/** After the `%`: which argument, flags, a width or which argument holds one, and the conversion. */
const SPECIFIER = /%%|%(?:(\d+)\$)?(-*)(?:(\d+)|(\*)(?:(\d+)\$)?)?(.?)/gsu;

const CONVERSIONS: Readonly<Record<string, ((value: Argument) => string) | undefined>> = {
  s: (value) => value ?? '',
  L: quoteLiteral,
  I(value) {
    if (value === null)
      throw sqlError('null_value_not_allowed', 'null values cannot be formatted as an SQL identifier');
    return quoteIdentifier(value);
  },
};

function format(template: Argument, ...values: Argument[]): Argument {
  if (template === null) return null;
  const integer = (text: string) => Number(parseInteger(text, 'integer'));
  let next = 0;
  const take = (position: string | undefined) => {
    if (position) next = integer(position) - 1;
    if (next < 0 || next >= values.length) throw sqlError('invalid_parameter_value', 'format() has no such argument');
    return values[next++];
  };
  let length = template.length;
  return template.replace(
    SPECIFIER,
    (written, ...[position, flags, digits, star, widthPosition, letter]: (string | undefined)[]) => {
      if (written === '%%') return '%';
      const convert = CONVERSIONS[letter ?? ''];
      if (!convert) throw sqlError('invalid_parameter_value', `unrecognized format() specifier ${quoted(written)}`);
      const width = integer((star ? take(widthPosition) : digits) ?? '0');
      const text = convert(take(position));
      const filled = pad(
        text,
        Math.max(Math.abs(width), characterCount(text)),
        ' ',
        flags || width < 0 ? 'right' : 'left',
      );
      checkTextLength((length += filled.length - written.length));
      return filled;
    },
  );
}

const OF_ANY_VALUES = { variadic: { through: PRINT }, nulls: 'both' } as const;

function counter(name: string, ofNulls: boolean, summary: string): ScalarFunction {
  const body = (...values: Argument[]) => values.filter((value) => (value === null) === ofNulls).length;
  return { name, args: ['text'], returns: 'integer', ...OF_ANY_VALUES, body, summary };
}

/** A value that is not a string is quoted as its cast to text. */
function quoter(name: string, summary: string, nulls?: 'both'): ScalarFunction[] {
  return COLUMN_TYPES.filter((type) => type === 'text' || TYPES[type].category !== 'string').map((type) => ({
    name,
    args: [type],
    returns: 'text',
    nulls,
    body: (value: Value | null) => quoteLiteral(value === null ? null : TYPES[type].format(value)),
    summary,
  }));
}

export const FORMATTING: readonly ScalarFunction[] = [
  {
    name: 'concat',
    args: ['text'],
    returns: 'text',
    ...OF_ANY_VALUES,
    body: (...values: Argument[]) => joined('', ...values),
    summary: 'Joins the values as text, leaving out NULLs.',
  },
  {
    name: 'concat_ws',
    args: ['text', 'text'],
    returns: 'text',
    ...OF_ANY_VALUES,
    body: joined,
    summary: 'As `concat`, with the first argument between the others.',
  },
  {
    name: 'format',
    args: ['text', 'text'],
    returns: 'text',
    ...OF_ANY_VALUES,
    body: format,
    summary: 'Fills a template with values: `%s` as text, `%I` as a name and `%L` as a literal.',
  },
  counter('num_nulls', true, 'How many of the arguments are NULL.'),
  counter('num_nonnulls', false, 'How many of the arguments are not NULL.'),
  {
    name: 'quote_ident',
    args: ['text'],
    returns: 'text',
    body: quoteIdentifier,
    summary: 'The text as an SQL name, in double quotes if it needs them.',
  },
  ...quoter('quote_literal', 'The value as a quoted SQL literal.'),
  ...quoter('quote_nullable', 'As `quote_literal`, but NULL gives the text `NULL`.', 'both'),
];

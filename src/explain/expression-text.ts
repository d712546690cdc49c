import { asEquality, type Call, type Expression } from '../expressions/expression.js';
import { castName, FIT } from '../functions/casts.js';
import { KEY } from '../functions/comparison.js';
import { STORED_TEXT } from '../functions/stored-text.js';
import { type TypeName, TYPES } from '../types/sql-type.js';

const LITERAL_LENGTH = 100;
const LISTED_CONSTANTS = 20;
const OPERATOR_WORDS: Readonly<Record<string, string | undefined>> = {
  '~~': 'LIKE',
  '!~~': 'NOT LIKE',
  '~~*': 'ILIKE',
  '!~~*': 'NOT ILIKE',
};

/** On one line, and no longer than about `length`. */
export function shortened(text: string, length: number): string {
  const cut = text.length > length ? `${text.slice(0, length).toWellFormed()}...` : text;
  return cut.replace(/[\n\r]/g, (end) => (end === '\n' ? '\\n' : '\\r'));
}

export function identifier(name: string): string {
  return /^[a-z_][a-z\d_]*$/.test(name) ? name : `"${shortened(name, Infinity).replaceAll('"', '""')}"`;
}

export function literalText(text: string | null, type: TypeName): string {
  if (text === null) return 'NULL';
  const { category } = TYPES[type];
  const written = shortened(text, LITERAL_LENGTH);
  if (category === 'boolean' || (category === 'number' && /\d/.test(text))) return written;
  return `'${written.replaceAll("'", "''")}'${category === 'string' || category === 'unknown' ? '' : `::${type}`}`;
}

function callText({ name, type }: Call, args: readonly string[]): string {
  if (name === KEY || name === STORED_TEXT || name === FIT) return args[0];
  if (name === castName(type)) return `${args[0]}::${type}`;
  if (name === 'NOT') return `(NOT ${args[0]})`;
  if (/^\w/.test(name) || args.length > 2) return `${name.replaceAll(' ', '_')}(${args.join(', ')})`;
  const operator = OPERATOR_WORDS[name] ?? name;
  return args.length === 1 ? `(${name} ${args[0]})` : `(${args[0]} ${operator} ${args[1]})`;
}

/** An expression of a physical plan as SQL, given the name of each column of its input. It is for people to read. */
export function expressionText(expression: Expression, columns: readonly string[]): string {
  const textOf = (part: Expression) => expressionText(part, columns);
  const equality = asEquality(expression);
  if (equality?.nullSafe) return `(${equality.sides.map(textOf).join(' IS NOT DISTINCT FROM ')})`;
  const args = 'args' in expression ? expression.args.map(textOf) : [];
  switch (expression.kind) {
    case 'column':
      return columns[expression.column];
    case 'literal':
      return literalText(expression.text, expression.type);
    case 'random':
      return 'random()';
    case 'call':
      return callText(expression, args);
    case 'and':
    case 'or':
      return `(${args.join(` ${expression.kind.toUpperCase()} `)})`;
    case 'is null':
      return `(${args[0]} IS NULL)`;
    case 'coalesce':
      return `COALESCE(${args.join(', ')})`;
    case 'case': {
      const word = (at: number) => (at === args.length - 1 ? 'ELSE' : at % 2 === 0 ? 'WHEN' : 'THEN');
      return `CASE ${args.map((arg, at) => `${word(at)} ${arg}`).join(' ')} END`;
    }
    case 'in': {
      const { texts } = expression;
      const listed = texts.slice(0, LISTED_CONSTANTS).map((text) => literalText(text, expression.args[0].type));
      const rest = texts.length > listed.length ? `, ... ${texts.length - listed.length} more` : '';
      return `(${args[0]} IN (${listed.join(', ')}${rest}))`;
    }
  }
}

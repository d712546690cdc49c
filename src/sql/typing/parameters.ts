import { type Literal, literal } from '../../expressions/expression.js';
import { joinArray, moreDimensions } from '../../types/array.js';
import { sqlError } from '../../types/errors.js';
import { jsonKind, jsonParts } from '../../types/json-text.js';
import { type TypeName, TYPES } from '../../types/sql-type.js';
import { checkedText } from '../../types/text.js';
import type { Parameter } from '../binding.js';

/** Only the binder sees one: it becomes a plain literal when it gets a type. */
interface JsonParameter extends Literal {
  readonly json: string;
}

function scalarText(json: string): string {
  return checkedText(jsonKind(json) === 'string' ? (JSON.parse(json) as string) : json);
}

export function parameterLiteral(parameter: Parameter): Literal | JsonParameter {
  if (parameter === null || typeof parameter === 'string')
    return literal(parameter && checkedText(parameter), 'unknown');
  return { ...literal(scalarText(parameter.json), 'unknown'), json: parameter.json };
}

function textOfJson(json: string, type: TypeName): string {
  if (type === 'json' || type === 'jsonb') return json;
  const kind = jsonKind(json);
  const { element } = TYPES[type];
  if (element && kind === 'array') {
    const parts = jsonParts(json);
    if (!element.startsWith('json') && parts.some((part) => jsonKind(part) === 'array')) throw moreDimensions();
    return joinArray(parts.map((part) => (part === 'null' ? null : textOfJson(part, element))));
  }
  if (kind !== 'array' && kind !== 'object') return scalarText(json);
  throw sqlError('datatype_mismatch', `a JSON ${kind} cannot be a value of type ${type}`, {
    hint: 'Add a cast, such as $1::jsonb or $1::integer[].',
  });
}

/** The text from which a literal with no type yet is read as `type`. */
export function textAs(untyped: Literal | JsonParameter, type: TypeName): string | null {
  if (!('json' in untyped)) return untyped.text;
  // Many programs send a JSON document as a string.
  const isDocument = jsonKind(untyped.json) === 'string' && /^\s*[[{]/.test(untyped.text ?? '');
  return isDocument ? untyped.text : textOfJson(untyped.json, type);
}

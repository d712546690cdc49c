import { splitArray } from '../../types/array.js';
import { type Decimal, parseDecimal } from '../../types/decimal.js';
import { jsonKind } from '../../types/json-text.js';
import { parseJsonb } from '../../types/jsonb.js';
import { arrayOf, type ElementType, itemValue, type TypeName, TYPES, type Value } from '../../types/sql-type.js';
import { checkTextLength } from '../../types/text.js';
import { cast, type Cast, CASTS } from '../casts.js';
import { polymorphic } from '../polymorphic.js';
import type { ScalarFunction } from '../scalar-function.js';
import { type Flavor, FLAVORS, wrongKind } from './flavors.js';

export function joinJson(open: string, entries: readonly string[], separator: string, close: string): string {
  checkTextLength(entries.reduce((length, entry) => length + entry.length + separator.length, 0));
  return open + entries.join(separator) + close;
}

function arrayToJson(array: string, type: ElementType, separator = ','): string {
  const elements = splitArray(array).map((item) => (item === null ? 'null' : toJson(itemValue(item, type), type)));
  return joinJson('[', elements, separator, ']');
}

export function toJson(value: Value, type: TypeName): string {
  const { category, element } = TYPES[type];
  if (element) return arrayToJson(value as string, element);
  const text = TYPES[type].format(value);
  if (type === 'json' || type === 'jsonb' || type === 'boolean' || (category === 'number' && /\d/.test(text)))
    return text;
  const isoText = type.startsWith('timestamp') ? text.replace(' ', 'T').replace('+00', '+00:00') : text;
  const json = JSON.stringify(isoText);
  checkTextLength(json.length);
  return json;
}

function converters(flavor: Flavor): ScalarFunction[] {
  const name = `to_${flavor}`;
  const from = (type: TypeName) => {
    const isFinal = flavor === 'json' || type === 'jsonb';
    return {
      returns: flavor,
      body: (value: Value) => (isFinal ? toJson(value, type) : parseJsonb(toJson(value, type))),
    };
  };
  return [
    ...polymorphic({ name, args: ['anyelement'], summary: `Any value, or a row, as ${flavor}.` }, from),
    ...polymorphic({ name, args: ['anyarray'] }, (type) => from(arrayOf(type))),
  ];
}

function fromArray(type: ElementType) {
  return {
    returns: 'json' as const,
    body: (array: string, lines = 0) => arrayToJson(array, type, lines ? ',\n ' : ','),
  };
}

/** A jsonb `null` gives NULL. */
function scalarCast(to: TypeName, kind: 'number' | 'boolean', read: (jsonb: string) => Value): Cast {
  const body = (jsonb: string) => {
    if (jsonKind(jsonb) === kind) return read(jsonb);
    if (jsonb === 'null') return null;
    throw wrongKind(`make a value of type ${to} from`, jsonb);
  };
  return { ...cast('jsonb', to, 'explicit', { body }), nulls: 'result' };
}

const fromNumeric = CASTS.filter(({ args, returns }) => args[0] === 'numeric' && TYPES[returns].category === 'number');

export const CONVERSION: readonly ScalarFunction[] = [
  ...FLAVORS.flatMap(converters),
  ...polymorphic(
    {
      name: 'array_to_json',
      args: ['anyarray'],
      summary: 'An array as json, with a line for each element if a flag is true.',
    },
    fromArray,
  ),
  ...polymorphic({ name: 'array_to_json', args: ['anyarray', 'boolean'] }, fromArray),
  scalarCast('boolean', 'boolean', (jsonb) => Number(jsonb === 'true')),
  scalarCast('numeric', 'number', parseDecimal),
  ...fromNumeric.map(({ returns, body }) =>
    scalarCast(returns, 'number', (jsonb) => (body as (value: Decimal) => Value)(parseDecimal(jsonb))),
  ),
];

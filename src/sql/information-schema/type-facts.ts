import { describeType, type SqlType, type TypeName, TYPES } from '../../types/sql-type.js';
import { internalName, standardName } from '../typing/type-names.js';

const BINARY_DIGITS: Partial<Record<TypeName, number>> = {
  smallint: 16,
  integer: 32,
  bigint: 64,
  real: 24,
  'double precision': 53,
};

const UTF8_BYTES = 4;
const UNLIMITED_BYTES = 2 ** 30;

function measures(type: SqlType) {
  const { name, modifiers = [] } = type;
  const [first, second] = [modifiers.at(0), modifiers.at(1)];
  const { category, storage } = TYPES[name];
  if (category === 'string') {
    return { character_maximum_length: first, character_octet_length: first ? first * UTF8_BYTES : UNLIMITED_BYTES };
  }
  if (name === 'numeric') return { numeric_precision: first, numeric_precision_radix: 10, numeric_scale: second };
  if (category === 'number') {
    const scale = storage === 'float' ? undefined : 0;
    return { numeric_precision: BINARY_DIGITS[name], numeric_precision_radix: 2, numeric_scale: scale };
  }
  if (category === 'datetime') return { datetime_precision: name === 'date' ? 0 : (first ?? 6) };
  if (name !== 'interval') return {};
  return {
    datetime_precision: second ?? 6,
    interval_type: /^interval (.+)/.exec(describeType(type))?.[1].toUpperCase(),
  };
}

/** The columns of information_schema.columns that describe a type. */
export function typeFacts(type: SqlType) {
  return {
    data_type: TYPES[type.name].element ? 'ARRAY' : standardName(type.name),
    udt_name: internalName(type.name),
    ...measures(type),
  };
}

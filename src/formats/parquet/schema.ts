import type { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import type { ResultColumn } from '../../plan/logical.js';
import { type DecimalType, elementColumn, valueType } from '../columnar/value-type.js';

export type FileMetadata = Parameters<typeof writeMetadata>[1];
type SchemaElement = FileMetadata['schema'][number];

export type PhysicalType = Exclude<SchemaElement['type'], 'INT96' | undefined>;
type ElementType = Partial<SchemaElement> & { readonly type: PhysicalType };

function decimalElement({ precision, scale }: DecimalType): ElementType {
  return {
    ...(precision > 18
      ? { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16 }
      : { type: precision > 9 ? 'INT64' : 'INT32' }),
    converted_type: 'DECIMAL',
    logical_type: { type: 'DECIMAL', precision, scale },
    precision,
    scale,
  };
}

const ELEMENTS = {
  boolean: { type: 'BOOLEAN' },
  // The library writes the width of the logical type INTEGER as an i32, where readers insist on an i8.
  smallint: { type: 'INT32', converted_type: 'INT_16' },
  integer: { type: 'INT32' },
  bigint: { type: 'INT64' },
  real: { type: 'FLOAT' },
  'double precision': { type: 'DOUBLE' },
  text: { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } },
  json: { type: 'BYTE_ARRAY', converted_type: 'JSON', logical_type: { type: 'JSON' } },
  bytea: { type: 'BYTE_ARRAY' },
  uuid: { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16, logical_type: { type: 'UUID' } },
  date: { type: 'INT32', converted_type: 'DATE', logical_type: { type: 'DATE' } },
  time: { type: 'INT64', logical_type: { type: 'TIME', isAdjustedToUTC: false, unit: 'MICROS' } },
  timestamp: {
    type: 'INT64',
    converted_type: 'TIMESTAMP_MICROS',
    logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: false, unit: 'MICROS' },
  },
  timestamptz: {
    type: 'INT64',
    converted_type: 'TIMESTAMP_MICROS',
    logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MICROS' },
  },
} satisfies Record<string, ElementType>;

/** The element that holds a column's values. */
export function leafElement(column: ResultColumn): SchemaElement & ElementType {
  const item = elementColumn(column);
  const type = valueType(item ?? column);
  const element = type.kind === 'decimal' ? decimalElement(type) : ELEMENTS[type.kind];
  return { name: item ? 'element' : column.name, repetition_type: 'OPTIONAL', ...element };
}

/** A column's elements from the outermost to the leaf. An array has the three levels of a LIST. */
export function schemaPath(column: ResultColumn): SchemaElement[] {
  if (!elementColumn(column)) return [leafElement(column)];
  return [
    {
      name: column.name,
      repetition_type: 'OPTIONAL',
      num_children: 1,
      converted_type: 'LIST',
      logical_type: { type: 'LIST' },
    },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    leafElement(column),
  ];
}

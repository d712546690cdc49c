import type { SchemaElement, SchemaTree } from 'hyparquet';
import { quoted, unsupported } from '../../types/errors.js';
import { decimalScalar, type Scalar } from '../columnar/shape.js';

/** A column of values in the file. */
export interface Leaf {
  /** Its place among a row group's column chunks. */
  readonly chunk: number;
  readonly physical: NonNullable<SchemaElement['type']>;
  readonly fixedLength: number;
  readonly maxDefinition: number;
  readonly maxRepetition: number;
}

/** A shape with its levels: a value is not NULL from definition level `defined`, and a list has items from the next. */
export type Field = { readonly defined: number } & (
  | (Scalar & { readonly leaf: Leaf })
  | { readonly kind: 'list'; readonly item: Field }
  | { readonly kind: 'struct'; readonly names: readonly string[]; readonly fields: readonly Field[] }
  | { readonly kind: 'map'; readonly key: Field; readonly value: Field }
);

const UNITS = { MILLIS: 'milli', MICROS: 'micro', NANOS: 'nano' } as const;

const PHYSICAL: Readonly<Record<Leaf['physical'], Scalar>> = {
  BOOLEAN: { kind: 'boolean' },
  INT32: { kind: 'integer', bits: 32, signed: true },
  INT64: { kind: 'integer', bits: 64, signed: true },
  INT96: { kind: 'int96' },
  FLOAT: { kind: 'float', bits: 32 },
  DOUBLE: { kind: 'float', bits: 64 },
  BYTE_ARRAY: { kind: 'bytea' },
  FIXED_LEN_BYTE_ARRAY: { kind: 'bytea' },
};

/** The annotations that have no parameters, by their newer or older names. */
const ANNOTATED: Readonly<Record<string, Scalar | undefined>> = {
  STRING: { kind: 'text' },
  UTF8: { kind: 'text' },
  ENUM: { kind: 'text' },
  JSON: { kind: 'json' },
  UUID: { kind: 'uuid' },
  DATE: { kind: 'date' },
  FLOAT16: { kind: 'float', bits: 16 },
  INTERVAL: { kind: 'interval', fields: ['months', 'days', 'millis'] },
  TIME_MILLIS: { kind: 'time', unit: 'milli' },
  TIME_MICROS: { kind: 'time', unit: 'micro' },
  TIMESTAMP_MILLIS: { kind: 'timestamptz', unit: 'milli' },
  TIMESTAMP_MICROS: { kind: 'timestamptz', unit: 'micro' },
};

function scalarOf(element: SchemaElement, physical: Leaf['physical']): Scalar {
  const { logical_type: logical, converted_type: converted = '' } = element;
  if (logical?.type === 'DECIMAL') return decimalScalar(logical.precision, logical.scale);
  if (logical?.type === 'INTEGER') return { kind: 'integer', bits: logical.bitWidth, signed: logical.isSigned };
  if (logical?.type === 'TIME') return { kind: 'time', unit: UNITS[logical.unit] };
  if (logical?.type === 'TIMESTAMP')
    return { kind: logical.isAdjustedToUTC ? 'timestamptz' : 'timestamp', unit: UNITS[logical.unit] };
  if (converted === 'DECIMAL') return decimalScalar(element.precision ?? 0, element.scale ?? 0);
  const [, unsigned, bits] = /^(U?)INT_(\d+)$/.exec(converted) ?? [];
  if (bits) return { kind: 'integer', bits: Number(bits), signed: !unsigned };
  return ANNOTATED[logical?.type ?? ''] ?? ANNOTATED[converted] ?? PHYSICAL[physical];
}

/** Whether the format lets this physical type hold the scalar. */
function canHold({ physical, fixedLength }: Leaf, scalar: Scalar): boolean {
  const isFixed = (length: number) => physical === 'FIXED_LEN_BYTE_ARRAY' && fixedLength === length;
  switch (scalar.kind) {
    case 'integer':
      return physical === (scalar.bits === 64 ? 'INT64' : 'INT32');
    case 'decimal':
      return /^INT(32|64)|BYTE_ARRAY/.test(physical);
    case 'date':
      return physical === 'INT32';
    case 'time':
      return physical === (scalar.unit === 'milli' ? 'INT32' : 'INT64');
    case 'timestamp':
    case 'timestamptz':
      return physical === 'INT64';
    case 'interval':
      return isFixed(12);
    case 'float':
      return scalar.bits > 16 || isFixed(2);
    default:
      return true;
  }
}

function annotation({ element }: SchemaTree): string | undefined {
  return element.logical_type?.type ?? element.converted_type;
}

/** The file's columns. Lists follow the format's rules for older writers too. */
export function fieldsOf(root: SchemaTree): Field[] {
  let chunks = 0;

  /** The node's own repetition has been counted in the levels. */
  function valueOf(node: SchemaTree, defined: number, repeated: number): Field {
    const { element, children } = node;
    if (children.length === 0) {
      const { type: physical, type_length: fixedLength = 0 } = element;
      if (!physical) throw new TypeError(`${quoted(element.name)} has no type`);
      const leaf = { chunk: chunks++, physical, fixedLength, maxDefinition: defined, maxRepetition: repeated };
      const scalar = scalarOf(element, physical);
      if (!canHold(leaf, scalar))
        throw new TypeError(`${quoted(element.name)} is a ${scalar.kind} stored as ${physical}`);
      return { ...scalar, defined, leaf };
    }
    if (annotation(node) === 'VARIANT') throw unsupported(`the Parquet type VARIANT (column ${quoted(node.path[0])})`);
    const [only] = children;
    const wraps = children.length === 1 && only.element.repetition_type === 'REPEATED';
    const inner = () => only.children.map((child) => fieldOf(child, defined + 1, repeated + 1));
    if (wraps && annotation(node)?.startsWith('MAP') && only.children.length === 2) {
      const [key, value] = inner();
      return { kind: 'map', defined, key, value };
    }
    if (wraps && (annotation(node) === 'LIST' || annotation(node) === 'MAP')) {
      const isItem =
        only.children.length !== 1 ||
        only.children[0].element.repetition_type === 'REPEATED' ||
        ['array', `${element.name}_tuple`].includes(only.element.name);
      return { kind: 'list', defined, item: isItem ? valueOf(only, defined + 1, repeated + 1) : inner()[0] };
    }
    const fields = children.map((child) => fieldOf(child, defined, repeated));
    return { kind: 'struct', defined, names: children.map((child) => child.element.name), fields };
  }

  function fieldOf(node: SchemaTree, defined: number, repeated: number): Field {
    if (defined > 100) throw unsupported('a Parquet column that is nested more than 100 levels deep');
    const repetition = node.element.repetition_type;
    if (repetition === 'REPEATED') return { kind: 'list', defined, item: valueOf(node, defined + 1, repeated + 1) };
    return valueOf(node, repetition === 'REQUIRED' ? defined : defined + 1, repeated);
  }

  return root.children.map((child) => fieldOf(child, 0, 0));
}

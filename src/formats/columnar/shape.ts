import { arrayOf, type ElementType, type SqlType } from '../../types/sql-type.js';

// The types of Parquet and Arrow in common terms, and the SQL type that holds each without loss.

export type TimeUnit = 'second' | 'milli' | 'micro' | 'nano';

export type Scalar =
  | { readonly kind: 'boolean' | 'text' | 'json' | 'uuid' | 'bytea' | 'date' | 'date-millis' | 'int96' }
  | { readonly kind: 'integer'; readonly bits: number; readonly signed: boolean }
  | { readonly kind: 'float'; readonly bits: number }
  | { readonly kind: 'decimal'; readonly precision: number; readonly scale: number }
  | { readonly kind: 'time' | 'timestamp' | 'timestamptz' | 'duration'; readonly unit: TimeUnit }
  | { readonly kind: 'interval'; readonly fields: readonly ('months' | 'days' | 'millis' | 'nanos')[] };

export type Shape =
  | Scalar
  | { readonly kind: 'list'; readonly item: Shape }
  | { readonly kind: 'struct'; readonly names: readonly string[]; readonly fields: readonly Shape[] }
  | { readonly kind: 'map'; readonly key: Shape; readonly value: Shape };

export function isNested({ kind }: Shape): boolean {
  return kind === 'list' || kind === 'struct' || kind === 'map';
}

export function decimalScalar(precision: number, scale: number): Scalar {
  if (precision >= 1 && precision <= 1000 && Math.abs(scale) <= 1000) return { kind: 'decimal', precision, scale };
  throw new RangeError(`a decimal has precision ${precision} and scale ${scale}`);
}

export function sqlTypeOf(shape: Shape): SqlType {
  switch (shape.kind) {
    case 'integer': {
      const bits = shape.bits + (shape.signed ? 0 : 1);
      if (bits > 64) return { name: 'numeric', modifiers: [20, 0] };
      return { name: bits > 32 ? 'bigint' : bits > 16 ? 'integer' : 'smallint' };
    }
    case 'float':
      return { name: shape.bits === 64 ? 'double precision' : 'real' };
    case 'decimal':
      return { name: 'numeric', modifiers: [shape.precision, shape.scale] };
    case 'date-millis':
      return { name: 'date' };
    case 'int96':
      return { name: 'timestamp' };
    case 'duration':
      return { name: 'interval' };
    case 'list': {
      if (isNested(shape.item)) return { name: 'jsonb' };
      const item = sqlTypeOf(shape.item);
      return { ...item, name: arrayOf(item.name as ElementType) };
    }
    case 'struct':
    case 'map':
      return { name: 'jsonb' };
    default:
      return { name: shape.kind };
  }
}

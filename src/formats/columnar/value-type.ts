import type { ResultColumn } from '../../plan/logical.js';
import { unsupported } from '../../types/errors.js';
import { TYPES } from '../../types/sql-type.js';

/** Wider decimals exist in both formats, but common readers refuse them or round them to doubles. */
const MAX_PRECISION = 38;

export interface DecimalType {
  readonly kind: 'decimal';
  readonly precision: number;
  readonly scale: number;
}

type PlainKind =
  | 'boolean'
  | 'smallint'
  | 'integer'
  | 'bigint'
  | 'real'
  | 'double precision'
  | 'date'
  | 'time'
  | 'timestamp'
  | 'timestamptz'
  | 'text'
  | 'json'
  | 'uuid'
  | 'bytea';

/** What a result column that is not an array becomes in Parquet and Arrow. It depends on the declared type alone, never on the values. */
export type ValueType = DecimalType | { readonly kind: PlainKind };

export function valueType({ type, modifiers }: ResultColumn): ValueType {
  if (type === 'json' || type === 'jsonb') return { kind: 'json' };
  if (type === 'uuid' || type === 'bytea') return { kind: type };
  if (TYPES[type].storage === 'text') return { kind: 'text' };
  if (type !== 'numeric') return { kind: type as PlainKind };
  if (!modifiers) return { kind: 'text' };
  // PostgreSQL allows a scale below zero or above the precision, and Parquet does not.
  const scale = Math.max(modifiers[1], 0);
  const precision = Math.max(modifiers[0] - modifiers[1], 0) + scale;
  return precision <= MAX_PRECISION ? { kind: 'decimal', precision, scale } : { kind: 'text' };
}

/** The elements of an array column, as a column of their own. */
export function elementColumn(column: ResultColumn): ResultColumn | undefined {
  const { element } = TYPES[column.type];
  return element && { ...column, type: element };
}

export function requireColumns(columns: readonly ResultColumn[], format: string): void {
  if (columns.length === 0) throw unsupported(`a result with no columns in ${format}`);
}

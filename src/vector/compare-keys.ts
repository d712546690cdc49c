import { compareDecimals, compareNumbers, type Decimal, whole } from '../types/decimal.js';
import { type Column, POWERS_OF_TEN, type TextColumn, valueAt } from './column.js';
import type { SortKey } from './sort.js';
import { compareBytes } from './text-entries.js';

export type Direction = Pick<SortKey, 'descending' | 'nullsFirst'>;

/** The columns of a key, for some rows. */
export type Keys = readonly Column[];

function compareTexts(a: TextColumn, aRow: number, b: TextColumn, bRow: number): number {
  const { bytes, offsets } = a.entries;
  const other = b.entries;
  const x = a.values[aRow];
  const y = b.values[bRow];
  return compareBytes(bytes, offsets[x], offsets[x + 1], other.bytes, other.offsets[y], other.offsets[y + 1]);
}

function decimalAt(column: Column, row: number): Decimal {
  return column.form === 'int' ? whole(column.values[row]) : (valueAt(column, row) as Decimal);
}

/** Whole and exact numbers in different forms or scales. */
function compareMixed(a: Column, aRow: number, b: Column, bRow: number): number {
  if (a.form === 'wide' || b.form === 'wide') return compareDecimals(decimalAt(a, aRow), decimalAt(b, bRow));
  // A product that is no longer exact is still beyond the other side.
  const shift = (a.form === 'narrow' ? a.scale : 0) - (b.form === 'narrow' ? b.scale : 0);
  return shift < 0
    ? a.values[aRow] * POWERS_OF_TEN[-shift] - b.values[bRow]
    : a.values[aRow] - b.values[bRow] * POWERS_OF_TEN[shift];
}

function compareCells(a: Column, aRow: number, b: Column, bRow: number): number {
  if (a.form === 'int' && b.form === 'int') return a.values[aRow] - b.values[bRow];
  if (a.form === 'narrow' && b.form === 'narrow' && a.scale === b.scale) return a.values[aRow] - b.values[bRow];
  if (a.form === 'text') return compareTexts(a, aRow, b as TextColumn, bRow);
  if (a.form === 'float') return compareNumbers(a.values[aRow], b.values[bRow] as number);
  return compareMixed(a, aRow, b, bRow);
}

/** Orders two rows as `sortOrder` would, by the columns that both have. Integers and numerics may be mixed. */
export function compareKeys(order: readonly Direction[], a: Keys, aRow: number, b: Keys, bRow: number): number {
  for (let at = 0; at < a.length && at < b.length; at++) {
    const x = a[at];
    const y = b[at];
    if (x.nulls !== null || y.nulls !== null) {
      const isNull = x.nulls ? x.nulls[aRow] : 0;
      const difference = isNull - (y.nulls ? y.nulls[bRow] : 0);
      if (difference !== 0) return order[at].nullsFirst ? -difference : difference;
      if (isNull) continue;
    }
    const difference = compareCells(x, aRow, y, bRow);
    if (difference !== 0) return order[at].descending ? -difference : difference;
  }
  return 0;
}

export function hasNullAt(keys: Keys, row: number): boolean {
  return keys.some(({ nulls }) => nulls?.[row]);
}

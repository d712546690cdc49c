import { compareValues, type TypeName, TYPES, type Value } from '../../types/sql-type.js';
import type { Bound, ColumnBound } from '../physical.js';

/** What is known of one column in some rows. The ends are in text form, and absent if unknown. */
export interface Extent {
  readonly hasNulls: boolean;
  readonly hasValues: boolean;
  readonly min?: string;
  readonly max?: string;
}

/** Whether some rows, of whose columns so much is known, might include one that passes. */
export type Test = (extentOf: (column: number) => Extent) => boolean;

/** How each end of an extent compares with a value. The value's type may be wider than the column's, but reads the same text. */
function endsOf({ min, max }: Extent, type: TypeName) {
  const comparer = (text: string | undefined, unknown: number) => {
    if (text === undefined) return () => unknown;
    const end = TYPES[type].parse(text);
    return (value: Value) => compareValues(end, value);
  };
  return { low: comparer(min, -1), high: comparer(max, 1) };
}

const MAY_PASS = {
  '=': (low: number, high: number) => low <= 0 && high >= 0,
  '<>': (low: number, high: number) => low !== 0 || high !== 0,
  '<': (low: number) => low < 0,
  '<=': (low: number) => low <= 0,
  '>': (_: number, high: number) => high > 0,
  '>=': (_: number, high: number) => high >= 0,
};

function columnTest(bound: ColumnBound): (extent: Extent) => boolean {
  if (bound.test === 'in') {
    const values = bound.texts.map((text) => TYPES[bound.type].parse(text));
    return (extent) => {
      const { low, high } = endsOf(extent, bound.type);
      return extent.hasValues && values.some((value) => high(value) >= 0 && low(value) <= 0);
    };
  }
  if (!('value' in bound)) return (extent) => (bound.test === 'null' ? extent.hasNulls : extent.hasValues);
  const { text, type } = bound.value;
  if (text === null) return () => false;
  const value = TYPES[type].parse(text);
  return (extent) => {
    const { low, high } = endsOf(extent, type);
    return extent.hasValues && MAY_PASS[bound.test](low(value), high(value));
  };
}

export function testOf(bounds: readonly Bound[]): Test {
  const tests = bounds.map((bound): Test => {
    if (bound.test === 'or') {
      const branches = bound.branches.map(testOf);
      return (extentOf) => branches.some((test) => test(extentOf));
    }
    const test = columnTest(bound);
    return (extentOf) => test(extentOf(bound.column));
  });
  return (extentOf) => tests.every((test) => test(extentOf));
}

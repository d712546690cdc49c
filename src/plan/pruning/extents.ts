import { compareValues, type TypeName, TYPES, type Value } from '../../types/sql-type.js';
import { countLeading } from '../../vector/search.js';
import type { Bound, ColumnBound } from './bounds.js';

/** One end of a range of values. A bound's type may be wider than the column's, but it reads the same text. */
export class End {
  private type: TypeName | undefined;
  private value: Value = 0;

  constructor(
    readonly text: string,
    /** For an end that is left out: 1 if the range starts just after it, and -1 if it stops just before. */
    private readonly nudge = 0,
  ) {}

  compare(other: Value, type: TypeName): number {
    if (type !== this.type) [this.value, this.type] = [TYPES[type].parse(this.text), type];
    return compareValues(this.value, other) || this.nudge;
  }
}

/** What is known of one column in some rows. */
export interface Extent {
  readonly hasNulls: boolean;
  readonly hasValues: boolean;
  readonly min?: End;
  readonly max?: End;
}

/** Whether some rows might include one that passes, given the extents of those columns that have a known one. */
export type Test = (extentOf: (column: number) => Extent | undefined) => boolean;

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
    const { texts, type } = bound;
    const values = texts.map((text) => TYPES[type].parse(text)).sort(compareValues);
    return ({ hasValues, min, max }) => {
      const first = min ? countLeading(values.length, (at) => min.compare(values[at], type) > 0) : 0;
      return hasValues && first < values.length && (max?.compare(values[first], type) ?? 1) >= 0;
    };
  }
  if (!('value' in bound)) return (extent) => (bound.test === 'null' ? extent.hasNulls : extent.hasValues);
  const { text, type } = bound.value;
  if (text === null) return () => false;
  const value = TYPES[type].parse(text);
  return ({ hasValues, min, max }) =>
    hasValues && MAY_PASS[bound.test](min?.compare(value, type) ?? -1, max?.compare(value, type) ?? 1);
}

export function testOf(bounds: readonly Bound[]): Test {
  const tests = bounds.map((bound): Test => {
    if (bound.test === 'or') {
      const branches = bound.branches.map(testOf);
      return (extentOf) => branches.some((test) => test(extentOf));
    }
    const test = columnTest(bound);
    return (extentOf) => {
      const extent = extentOf(bound.column);
      return !extent || test(extent);
    };
  });
  return (extentOf) => tests.every((test) => test(extentOf));
}

import { add, type Decimal, multiply, ZERO } from '../../types/decimal.js';
import { floatOverflow } from '../../types/float.js';
import {
  type Column,
  exactColumn,
  type ExactColumn,
  floatColumn,
  type FloatColumn,
  type IntColumn,
  MAX_NARROW_SCALE,
  narrowColumn,
  type NarrowColumn,
  nullsOrNone,
  POWERS_OF_TEN,
  rescale,
  toWide,
  wideColumn,
  widen,
} from '../../vector/column.js';
import { withRoom } from '../../vector/column-builder.js';
import type { Accumulator } from './accumulator.js';

export class Count implements Accumulator {
  private counts = new Float64Array(0);

  add(_: Column, groups: Int32Array, groupCount: number): void {
    const counts = (this.counts = withRoom(this.counts, groupCount));
    if (groupCount === 1) counts[0] += groups.length;
    else for (let row = 0; row < groups.length; row++) counts[groups[row]]++;
  }

  finish(groupCount: number): Column {
    return narrowColumn(withRoom(this.counts, groupCount).subarray(0, groupCount));
  }

  get bytes(): number {
    return this.counts.byteLength;
  }
}

export class FloatSum implements Accumulator {
  /** They start at -0, which leaves the first value as it is, sign and all. */
  private sums = new Float64Array(0);
  private empty = new Uint8Array(0);

  constructor(private readonly single: boolean) {}

  add({ values }: FloatColumn, groups: Int32Array, groupCount: number): void {
    const sums = (this.sums = withRoom(this.sums, groupCount, -0));
    const empty = (this.empty = withRoom(this.empty, groupCount, 1));
    const { single } = this;
    for (let row = 0; row < groups.length; row++) {
      const group = groups[row];
      const sum = single ? Math.fround(sums[group] + values[row]) : sums[group] + values[row];
      if (Math.abs(sum) === Infinity && Number.isFinite(sums[group]) && Number.isFinite(values[row])) {
        throw floatOverflow();
      }
      sums[group] = sum;
      empty[group] = 0;
    }
  }

  finish(groupCount: number): Column {
    const nulls = nullsOrNone(withRoom(this.empty, groupCount, 1).subarray(0, groupCount));
    return floatColumn(withRoom(this.sums, groupCount).subarray(0, groupCount), nulls);
  }

  get bytes(): number {
    return this.sums.length * 9;
  }
}

/** Up to this many groups, checking that all know their scale is cheaper than noting it for each row. */
const FEW_GROUPS = 64;

/** Adds the rows from `start` on, and returns the first whose sum would not be exact. With no call inside, it is tight. */
function addToGroups(sums: Float64Array, values: Float64Array, groups: Int32Array, start: number): number {
  for (let row = start; row < groups.length; row++) {
    const sum = sums[groups[row]] + values[row];
    if (Math.abs(sum) > Number.MAX_SAFE_INTEGER) return row;
    sums[groups[row]] = sum;
  }
  return groups.length;
}

function addToOnlyGroup(sums: Float64Array, values: Float64Array, { length }: Int32Array, start: number): number {
  let sum = sums[0];
  let row = start;
  while (row < length && !(Math.abs(sum + values[row]) > Number.MAX_SAFE_INTEGER)) sum += values[row++];
  sums[0] = sum;
  return row;
}

/** Each group's sum is a narrow part, plus a wide part that takes whatever the narrow one cannot hold. */
export class ExactSum implements Accumulator {
  private scale = 0;
  private narrow = new Float64Array(0);
  /** One more than the largest scale shown by a narrow value of the group; 0 if it had none. */
  private places = new Uint8Array(0);
  private readonly wide = new Map<number, Decimal>();

  add(input: IntColumn | ExactColumn, groups: Int32Array, groupCount: number): void {
    this.reserve(groupCount);
    const column = input.form === 'int' ? narrowColumn(new Float64Array(input.values)) : input;
    if (column.form === 'narrow' && column.scale > this.scale) this.raiseScale(column.scale);
    const aligned = column.form === 'narrow' ? rescale(column, this.scale) : undefined;
    if (aligned) this.addNarrow(aligned, groups, groupCount);
    else toWide(column).values.forEach((value, row) => this.addWide(groups[row], value));
  }

  private reserve(groupCount: number): void {
    this.narrow = withRoom(this.narrow, groupCount);
    this.places = withRoom(this.places, groupCount);
  }

  private addNarrow({ values, shown, scale }: NarrowColumn, groups: Int32Array, groupCount: number): void {
    const { narrow, places } = this;
    if (shown) {
      for (let row = 0; row < groups.length; row++) places[groups[row]] = Math.max(places[groups[row]], shown[row] + 1);
    } else if (groupCount > FEW_GROUPS || !places.subarray(0, groupCount).every((own) => own > scale)) {
      for (let row = 0; row < groups.length; row++) places[groups[row]] = scale + 1;
    }
    const addRows = groupCount === 1 ? addToOnlyGroup : addToGroups;
    for (let row = 0; (row = addRows(narrow, values, groups, row)) < groups.length;) this.carry(groups[row]);
  }

  private addWide(group: number, value: Decimal): void {
    this.wide.set(group, add(this.wide.get(group) ?? ZERO, value));
  }

  private narrowPart(group: number): Decimal {
    return widen(this.narrow[group], this.scale, Math.max(this.places[group] - 1, 0));
  }

  private carry(group: number): void {
    this.addWide(group, this.narrowPart(group));
    this.narrow[group] = 0;
  }

  private raiseScale(scale: number): void {
    const factor = POWERS_OF_TEN[scale - this.scale];
    for (let group = 0; group < this.narrow.length; group++) {
      if (Math.abs(this.narrow[group] * factor) > Number.MAX_SAFE_INTEGER) this.carry(group);
      this.narrow[group] *= factor;
    }
    this.scale = scale;
  }

  finish(groupCount: number): Column {
    this.reserve(groupCount);
    const { places, scale, wide } = this;
    const nulls = new Uint8Array(groupCount);
    const shown = new Uint8Array(groupCount);
    let mixed = false;
    for (let group = 0; group < groupCount; group++) {
      if (places[group] === 0 && !wide.has(group)) nulls[group] = 1;
      shown[group] = places[group] === 0 ? scale : places[group] - 1;
      mixed ||= shown[group] !== scale;
    }
    if (wide.size === 0) {
      return narrowColumn(this.narrow.subarray(0, groupCount), nullsOrNone(nulls), scale, mixed ? shown : null);
    }
    const sums = Array.from(nulls, (_, group) => add(wide.get(group) ?? ZERO, this.narrowPart(group)));
    return exactColumn(sums, nullsOrNone(nulls));
  }

  get bytes(): number {
    return this.narrow.length * 9 + this.wide.size * 96;
  }
}

function squares(column: IntColumn | ExactColumn): ExactColumn {
  const exact = column.form === 'int' ? narrowColumn(new Float64Array(column.values)) : column;
  if (exact.form === 'narrow' && exact.scale * 2 <= MAX_NARROW_SCALE) {
    const values = exact.values.map((value) => value * value);
    const shown = exact.shown?.map((scale) => scale * 2);
    if (values.every(Number.isSafeInteger)) return narrowColumn(values, null, exact.scale * 2, shown);
  }
  return wideColumn(toWide(exact).values.map((value) => multiply(value, value)));
}

export class SquareSum extends ExactSum {
  override add(input: IntColumn | ExactColumn, groups: Int32Array, groupCount: number): void {
    super.add(squares(input), groups, groupCount);
  }
}

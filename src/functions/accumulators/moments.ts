import { floatOverflow } from '../../types/float.js';
import { type Column, type FloatColumn, nullsOrNone, textColumn, type TextColumn } from '../../vector/column.js';
import { withRoom } from '../../vector/column-builder.js';
import { TextEntries } from '../../vector/text-entries.js';
import type { Accumulator } from './accumulator.js';
import { packDouble, PACKED_BYTES, unpackDouble, unpackDoubles } from './packed-doubles.js';

/** A count, the sums of x and y, and the sums of the products of their distances from their means. */
export type MomentValues = Readonly<Record<'n' | 'x' | 'y' | 'xx' | 'yy' | 'xy', number>>;

const [N, X, Y, XX, YY, XY] = [0, 1, 2, 3, 4, 5];
const WIDTH = 6;

export function readMoments(packed: string): MomentValues {
  const [n, x, y, xx, yy, xy] = unpackDoubles(packed);
  return { n, x, y, xx, yy, xy };
}

/** Adds to a sum. `inputs` is finite if all that led to `term` was, and then an infinity is an overflow. */
function checkedSum(sum: number, term: number, inputs: number): number {
  const result = sum + term;
  if (Math.abs(result) === Infinity && Number.isFinite(inputs)) throw floatOverflow();
  return result;
}

/**
 * The moments of each group, packed as text. It takes doubles, packed pairs of x and y, or its own results. The updates
 * are those of Youngs and Cramer, which stay accurate when the mean dwarfs the spread, and round as PostgreSQL's do.
 */
export class Moments implements Accumulator {
  private states = new Float64Array(0);

  add(column: FloatColumn | TextColumn, groups: Int32Array, groupCount: number): void {
    this.states = withRoom(this.states, groupCount * WIDTH);
    if (column.form === 'float') {
      for (let row = 0; row < groups.length; row++) this.addValue(groups[row] * WIDTH, column.values[row]);
      return;
    }
    const { view, offsets } = column.entries;
    for (let row = 0; row < groups.length; row++) {
      const start = offsets[column.values[row]];
      const field = (index: number) => unpackDouble(view, start + index * PACKED_BYTES);
      const isPair = offsets[column.values[row] + 1] - start === 2 * PACKED_BYTES;
      if (isPair) this.addPair(groups[row] * WIDTH, field(0), field(1));
      else this.merge(groups[row] * WIDTH, field);
    }
  }

  // Below, `x * 0` is zero for a finite x and NaN for any other, which is what its spread must then be.

  private addValue(at: number, x: number): void {
    const { states } = this;
    const before = states[at + N]++;
    const finite = x * 0 + states[at + X] * 0;
    const distance = x * (before + 1) - (states[at + X] = checkedSum(states[at + X], x, finite));
    const spread = before === 0 ? 0 : (distance * distance) / ((before + 1) * before);
    states[at + XX] = checkedSum(states[at + XX], spread + finite, finite);
  }

  private addPair(at: number, x: number, y: number): void {
    const { states } = this;
    const before = states[at + N]++;
    const finiteX = x * 0 + states[at + X] * 0;
    const finiteY = y * 0 + states[at + Y] * 0;
    const dx = x * (before + 1) - (states[at + X] = checkedSum(states[at + X], x, finiteX));
    const dy = y * (before + 1) - (states[at + Y] = checkedSum(states[at + Y], y, finiteY));
    const weight = before === 0 ? 0 : 1 / ((before + 1) * before);
    states[at + XX] = checkedSum(states[at + XX], dx * dx * weight + finiteX, finiteX);
    states[at + YY] = checkedSum(states[at + YY], dy * dy * weight + finiteY, finiteY);
    states[at + XY] = checkedSum(states[at + XY], dx * dy * weight + finiteX + finiteY, finiteX + finiteY);
  }

  private merge(at: number, other: (field: number) => number): void {
    const { states } = this;
    const [before, added] = [states[at + N], other(N)];
    const gap = (field: number) => (before === 0 ? 0 : states[at + field] / before - other(field) / added);
    const [dx, dy] = [gap(X), gap(Y)];
    const addSpread = (field: number, a: number, b: number) => {
      const finite = a * 0 + b * 0;
      const between = (before * added * a * b) / (before + added) + finite;
      states[at + field] = checkedSum(states[at + field] + other(field), between, finite);
    };
    addSpread(XX, dx, dx);
    addSpread(YY, dy, dy);
    addSpread(XY, dx, dy);
    for (const field of [N, X, Y]) {
      states[at + field] = checkedSum(states[at + field], other(field), states[at + field] * 0 + other(field) * 0);
    }
  }

  finish(groupCount: number): Column {
    const states = withRoom(this.states, groupCount * WIDTH);
    const offsets = Int32Array.from({ length: groupCount + 1 }, (_, group) => group * WIDTH * PACKED_BYTES);
    const entries = new TextEntries(Buffer.allocUnsafeSlow(offsets[groupCount]), offsets);
    for (let at = 0; at < groupCount * WIDTH; at++) packDouble(entries.view, at * PACKED_BYTES, states[at]);
    const nulls = Uint8Array.from({ length: groupCount }, (_, group) => Number(states[group * WIDTH + N] === 0));
    return textColumn(entries, nullsOrNone(nulls));
  }

  /** Counts the packed result, which is the larger form. */
  get bytes(): number {
    return this.states.length * PACKED_BYTES;
  }
}

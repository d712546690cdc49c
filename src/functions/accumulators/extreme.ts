import { compareDecimals, compareNumbers } from '../../types/decimal.js';
import type { TypeName } from '../../types/sql-type.js';
import { gatherColumn, gatherOrNull } from '../../vector/batch.js';
import { type Column, columnOf, type TextColumn, type WideColumn } from '../../vector/column.js';
import { ColumnBuilder, withRoom } from '../../vector/column-builder.js';
import { compareBytes } from '../../vector/text-entries.js';
import type { Accumulator } from './accumulator.js';

/** Orders a row of `a` against a row of `b`, which has the same form and scale. */
function comparator(a: Column, b: Column): (aRow: number, bRow: number) => number {
  if (a.form === 'wide') return (x, y) => compareDecimals(a.values[x], (b as WideColumn).values[y]);
  if (a.form !== 'text') return (x, y) => compareNumbers(a.values[x], b.values[y] as number);
  const { bytes, offsets } = a.entries;
  const { entries: other, values: codes } = b as TextColumn;
  return (x, y) => {
    const [first, second] = [a.values[x], codes[y]];
    return compareBytes(
      bytes,
      offsets[first],
      offsets[first + 1],
      other.bytes,
      other.offsets[second],
      other.offsets[second + 1],
    );
  };
}

/**
 * min or max, of any form. Each batch's winners are appended to a list of candidates, and each group points at its
 * own. Between equal values, such as 1.0 and 1.00, the later wins, as in PostgreSQL.
 */
export class Extreme implements Accumulator {
  private candidates: ColumnBuilder;
  /** For each group: its candidate; -1 for none; or while a batch is read, `-2 - row` for a row of that batch. */
  private best = new Int32Array(0);

  constructor(
    private readonly type: TypeName,
    private readonly sign: 1 | -1,
  ) {
    this.candidates = new ColumnBuilder(columnOf(type, []));
  }

  add(input: Column, groups: Int32Array, groupCount: number): void {
    const best = (this.best = withRoom(this.best, groupCount, -1));
    const values = this.candidates.align(input);
    const withinBatch = comparator(values, values);
    const withEarlier = comparator(values, this.candidates.column());
    const changed = new Int32Array(groups.length);
    let count = 0;
    for (let row = 0; row < groups.length; row++) {
      const group = groups[row];
      const holder = best[group];
      const order = holder === -1 ? 0 : holder < 0 ? withinBatch(row, -2 - holder) : withEarlier(row, holder);
      if (order * this.sign < 0) continue;
      if (holder >= -1) changed[count++] = group;
      best[group] = -2 - row;
    }
    const winners = new Int32Array(count);
    for (let at = 0; at < count; at++) {
      winners[at] = -2 - best[changed[at]];
      best[changed[at]] = this.candidates.length + at;
    }
    this.candidates.append(gatherColumn(values, winners));
    if (this.candidates.length > groupCount * 2 + 16) this.dropBeaten(groupCount);
  }

  private dropBeaten(groupCount: number): void {
    const winners = this.candidates.column();
    const rows = new Int32Array(groupCount);
    let count = 0;
    for (let group = 0; group < groupCount; group++) {
      if (this.best[group] < 0) continue;
      rows[count] = this.best[group];
      this.best[group] = count++;
    }
    this.candidates = new ColumnBuilder(winners);
    this.candidates.append(gatherColumn(winners, rows.subarray(0, count)));
  }

  finish(groupCount: number): Column {
    return gatherOrNull(
      this.candidates.column(),
      withRoom(this.best, groupCount, -1).subarray(0, groupCount),
      this.type,
    );
  }

  get bytes(): number {
    return this.best.byteLength + this.candidates.bytes;
  }
}

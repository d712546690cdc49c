import { type TypeName, TYPES } from '../../types/sql-type.js';
import { gatherColumn } from '../../vector/batch.js';
import { type Column, intColumn, narrowColumn, nullsOrNone, rowNumbers } from '../../vector/column.js';
import { withRoom } from '../../vector/column-builder.js';
import type { Accumulator } from './accumulator.js';
import { Extreme } from './extreme.js';

function raise(best: Float64Array, values: Int32Array | Float64Array, groups: Int32Array, sign: number): void {
  for (let row = 0; row < groups.length; row++) {
    const value = values[row] * sign;
    if (value > best[groups[row]]) best[groups[row]] = value;
  }
}

/** min or max in a plain array, for as long as the values are ints or narrow at one scale. Then `Extreme` takes over. */
export class NumberExtreme implements Accumulator {
  /** Each group's greatest `value * sign`. */
  private best = new Float64Array(0);
  private scale: number | undefined;
  private general: Extreme | undefined;

  constructor(
    private readonly type: TypeName,
    private readonly sign: 1 | -1,
  ) {}

  add(column: Column, groups: Int32Array, groupCount: number): void {
    const isUniform = column.form === 'narrow' && !column.shown && column.scale === (this.scale ??= column.scale);
    if (!this.general && (column.form === 'int' || isUniform)) {
      raise((this.best = withRoom(this.best, groupCount, -Infinity)), column.values, groups, this.sign);
    } else {
      (this.general ??= this.handOver(groupCount)).add(column, groups, groupCount);
    }
  }

  private handOver(groupCount: number): Extreme {
    const general = new Extreme(this.type, this.sign);
    const results = this.finish(groupCount);
    const groups = rowNumbers(groupCount).filter((group) => !results.nulls?.[group]);
    if (groups.length > 0) general.add(gatherColumn({ ...results, nulls: null }, groups), groups, groupCount);
    this.best = new Float64Array(0);
    return general;
  }

  finish(groupCount: number): Column {
    if (this.general) return this.general.finish(groupCount);
    const best = withRoom(this.best, groupCount, -Infinity);
    const values = new Float64Array(groupCount);
    const nulls = new Uint8Array(groupCount);
    for (let group = 0; group < groupCount; group++) {
      if (best[group] === -Infinity) nulls[group] = 1;
      else values[group] = best[group] * this.sign;
    }
    return TYPES[this.type].storage === 'int'
      ? intColumn(new Int32Array(values), nullsOrNone(nulls))
      : narrowColumn(values, nullsOrNone(nulls), this.scale);
  }

  get bytes(): number {
    return this.general?.bytes ?? this.best.byteLength;
  }
}

import type { TypeName } from '../../types/sql-type.js';
import { gatherColumn, gatherOrNull } from '../../vector/batch.js';
import { type Column, columnOf } from '../../vector/column.js';
import { ColumnBuilder, withRoom } from '../../vector/column-builder.js';
import type { Accumulator } from './accumulator.js';

/** The first value of each group, of any form. */
export class First implements Accumulator {
  private readonly kept: ColumnBuilder;
  /** For each group: the place of its value among those kept, or -1. */
  private places = new Int32Array(0);

  constructor(private readonly type: TypeName) {
    this.kept = new ColumnBuilder(columnOf(type, []));
  }

  add(values: Column, groups: Int32Array, groupCount: number): void {
    const places = (this.places = withRoom(this.places, groupCount, -1));
    const start = this.kept.length;
    if (start === groupCount) return;
    const rows = new Int32Array(Math.min(groups.length, groupCount - start));
    let count = 0;
    for (let row = 0; row < groups.length; row++) {
      if (places[groups[row]] >= 0) continue;
      places[groups[row]] = start + count;
      rows[count++] = row;
    }
    if (count > 0) this.kept.append(gatherColumn(values, rows.subarray(0, count)));
  }

  finish(groupCount: number): Column {
    return gatherOrNull(this.kept.column(), withRoom(this.places, groupCount, -1).subarray(0, groupCount), this.type);
  }

  get bytes(): number {
    return this.places.byteLength + this.kept.bytes;
  }
}

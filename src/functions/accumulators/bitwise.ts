import { whole } from '../../types/decimal.js';
import type { TypeName } from '../../types/sql-type.js';
import {
  type Column,
  exactColumn,
  type ExactColumn,
  intColumn,
  type IntColumn,
  nullsOrNone,
} from '../../vector/column.js';
import { withRoom } from '../../vector/column-builder.js';
import type { Accumulator } from './accumulator.js';

const OPERATIONS = {
  'bit and': (a: number, b: number) => a & b,
  'bit or': (a: number, b: number) => a | b,
  'bit xor': (a: number, b: number) => a ^ b,
};

/** Combines integers bit by bit, as two halves of 32 bits. */
export class Bitwise implements Accumulator {
  private low = new Int32Array(0);
  private high = new Int32Array(0);
  private empty = new Uint8Array(0);

  constructor(
    private readonly kind: keyof typeof OPERATIONS,
    private readonly type: TypeName,
  ) {}

  private reserve(groupCount: number): void {
    const neutral = this.kind === 'bit and' ? -1 : 0;
    this.low = withRoom(this.low, groupCount, neutral);
    this.high = withRoom(this.high, groupCount, neutral);
    this.empty = withRoom(this.empty, groupCount, 1);
  }

  add({ values }: IntColumn | ExactColumn, groups: Int32Array, groupCount: number): void {
    this.reserve(groupCount);
    const { low, high, empty } = this;
    const combine = OPERATIONS[this.kind];
    for (let row = 0; row < groups.length; row++) {
      const [group, value] = [groups[row], values[row]];
      const isNumber = typeof value === 'number';
      low[group] = combine(low[group], isNumber ? value : Number(BigInt.asIntN(32, value.units)));
      high[group] = combine(high[group], isNumber ? Math.floor(value / 2 ** 32) : Number(value.units >> 32n));
      empty[group] = 0;
    }
  }

  finish(groupCount: number): Column {
    this.reserve(groupCount);
    const low = this.low.slice(0, groupCount);
    const nulls = nullsOrNone(this.empty.slice(0, groupCount));
    if (this.type !== 'bigint') return intColumn(low, nulls);
    return exactColumn(
      Array.from(low, (bits, group) => whole((BigInt(this.high[group]) << 32n) | BigInt(bits >>> 0))),
      nulls,
    );
  }

  get bytes(): number {
    return this.low.length * 9;
  }
}

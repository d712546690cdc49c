import type { Accumulator } from '../../functions/accumulators/accumulator.js';
import { createAccumulator } from '../../functions/accumulators/create.js';
import type { AggregateNode } from '../../plan/physical.js';
import { type Batch, batchOf, gatherColumn, gatherInts, leadingRows } from '../../vector/batch.js';
import { type Column, intColumn } from '../../vector/column.js';
import { GroupTable } from '../../vector/group-table.js';
import { hashesByValue } from '../../vector/hash.js';
import { sortByHash } from '../spills/hash-ranges.js';
import type { Sink } from './sink.js';

function presentRows(nulls: Uint8Array): Int32Array {
  const rows = new Int32Array(nulls.length);
  let count = 0;
  for (let row = 0; row < nulls.length; row++) {
    rows[count] = row;
    count += 1 - nulls[row];
  }
  return rows.subarray(0, count);
}

/** Adds each row's value to its group, unless it is NULL. count(*) has no values. */
export function accumulate(accumulator: Accumulator, values: Column | null, groups: Int32Array, groupCount: number) {
  if (!values?.nulls) return accumulator.add(values ?? intColumn(groups), groups, groupCount);
  const rows = presentRows(values.nulls);
  accumulator.add(gatherColumn({ ...values, nulls: null }, rows), gatherInts(groups, rows), groupCount);
}

/** Groups rows and runs their aggregates. It serves for a task's rows, and again for merging the tasks' results. */
export class GroupSink implements Sink {
  private readonly table: GroupTable;
  private readonly accumulators: readonly Accumulator[];

  constructor(
    private readonly node: Pick<AggregateNode, 'keyCount' | 'aggregates' | 'types'>,
    hashBits: number,
    private readonly maxBytes = Infinity,
  ) {
    this.table = new GroupTable(hashBits, hashesByValue(node.types.slice(0, node.keyCount), hashBits));
    this.accumulators = node.aggregates.map(({ kind }, at) => createAccumulator(kind, node.types[node.keyCount + at]));
  }

  /** With no keys there is always one group. */
  private get groupCount(): number {
    return this.node.keyCount === 0 ? 1 : this.table.count;
  }

  add(batch: Batch, hashes?: Int32Array): number {
    const { keyCount, aggregates } = this.node;
    const { length, columns } = this.maxBytes === Infinity ? batch : leadingRows(batch, this.maxBytes).rows;
    const groups =
      keyCount === 0 ? new Int32Array(length) : this.table.assign(columns.slice(0, keyCount), length, hashes);
    aggregates.forEach(({ column }, at) =>
      accumulate(this.accumulators[at], column === null ? null : columns[column], groups, this.groupCount),
    );
    return length;
  }

  get isFull(): boolean {
    return (
      this.accumulators.reduce((bytes, accumulator) => bytes + accumulator.bytes, this.table.bytes) >= this.maxBytes
    );
  }

  /** The keys and aggregates of each group. */
  groups(): Batch {
    const results = this.accumulators.map((accumulator) => accumulator.finish(this.groupCount));
    return batchOf([...this.table.keyColumns(), ...results], this.groupCount);
  }

  finish(): Batch {
    const { columns, length } = this.groups();
    const hashes = this.node.keyCount === 0 ? new Int32Array(1) : this.table.groupHashes();
    return sortByHash(batchOf([...columns, intColumn(hashes)], length));
  }
}

import { requireTable } from '../storage/snapshot.js';
import { type Counter, nextNumber, type Table, type TableColumn } from '../storage/table.js';
import { whole } from '../types/decimal.js';
import { quoted, sqlError } from '../types/errors.js';
import { type Column, columnOf, intColumn, isNarrow, narrowColumn } from '../vector/column.js';
import type { Draft } from './draft.js';

export function setNextNumber(draft: Draft, name: string, { id }: Counter, next: bigint | string): void {
  draft.apply({ kind: 'count', name, counters: { [id]: String(next) } });
}

export function restartCounters(draft: Draft, { name, columns, partitionOf }: Table): void {
  if (partitionOf !== undefined) return;
  for (const { counter } of columns) if (counter) setNextNumber(draft, name, counter, counter.start);
}

/** The next numbers of a serial or identity column. They are taken by the commit, so a write that fails takes none. */
export function takeNumbers(draft: Draft, table: string, { counter, type }: TableColumn, count: number): Column {
  if (!counter) throw new Error('the column has no counter');
  if (count === 0) return columnOf(type.name, []);
  const name = requireTable(draft.snapshot, table).partitionOf ?? table;
  draft.assumeSame(({ tables }) => [tables.get(name)?.id, tables.get(name)?.counters?.[counter.id]]);
  const [first, step] = [nextNumber(requireTable(draft.snapshot, name), counter), BigInt(counter.increment)];
  const last = first + step * BigInt(count - 1);
  if (last < BigInt(counter.min) || last > BigInt(counter.max)) {
    const bound = step > 0n ? `maximum value (${counter.max})` : `minimum value (${counter.min})`;
    throw sqlError('sequence_generator_limit_exceeded', `sequence ${quoted(counter.name)} has reached its ${bound}`);
  }
  setNextNumber(draft, name, counter, last + step);
  if (![first, last, last - first].every((number) => isNarrow(whole(number)))) {
    const numbers = Array.from({ length: count }, (_, row) => whole(first + step * BigInt(row)));
    return columnOf(type.name, numbers);
  }
  const values = type.name === 'bigint' ? new Float64Array(count) : new Int32Array(count);
  const [start, increment] = [Number(first), Number(step)];
  for (let row = 0; row < count; row++) values[row] = start + increment * row;
  return values instanceof Int32Array ? intColumn(values) : narrowColumn(values);
}

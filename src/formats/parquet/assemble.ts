import { type Column, nullsOrNone } from '../../vector/column.js';
import { TextEntries, viewOf } from '../../vector/text-entries.js';
import { binaryColumn } from '../columnar/binary-columns.js';
import { fixedColumn } from '../columnar/fixed-columns.js';
import { listColumn, type Lists, mapColumn, readItems, structColumn } from '../columnar/nested-columns.js';
import type { Scalar } from '../columnar/shape.js';
import type { Reading } from '../columnar/batch-room.js';
import type { LeafRows } from './read-chunk.js';
import { wordsIn } from './read-page.js';
import type { Field, Leaf } from './read-schema.js';

// Makes columns of levels and values. A field has a slot for each row, or for each item of the list that it is in.

/** A level starts a slot if it repeats no deeper than `repetition`, and is defined at least as far as `definition`. */
interface Depth {
  readonly repetition: number;
  readonly definition: number;
}

export function leavesOf(field: Field): Leaf[] {
  if (field.kind === 'list') return leavesOf(field.item);
  if (field.kind === 'map') return [field.key, field.value].flatMap(leavesOf);
  return field.kind === 'struct' ? field.fields.flatMap(leavesOf) : [field.leaf];
}

function slotsOf({ count, repetitions, definitions }: LeafRows, { repetition, definition }: Depth, defined: number) {
  if (!definitions) return { count, nulls: null };
  const nulls = new Uint8Array(count);
  let slots = 0;
  for (let at = 0; at < count; at++) {
    if (definitions[at] >= definition && (repetitions === null || repetitions[at] <= repetition))
      nulls[slots++] = +(definitions[at] < defined);
  }
  return { count: slots, nulls: nullsOrNone(nulls.subarray(0, slots)) };
}

function offsetsOf(rows: LeafRows, slots: number, outer: Depth, inner: Depth): Int32Array {
  const [repetitions, definitions] = [rows.repetitions, rows.definitions] as Uint8Array[];
  const offsets = new Int32Array(slots + 1);
  let items = 0;
  for (let at = 0, slot = 0; at < rows.count; at++) {
    if (repetitions[at] <= outer.repetition && definitions[at] >= outer.definition) offsets[slot++] = items;
    if (repetitions[at] <= inner.repetition && definitions[at] >= inner.definition) items++;
  }
  offsets[slots] = items;
  return offsets;
}

function spreadWords(bytes: Buffer, width: number, nulls: Uint8Array): DataView {
  const [from, to] = [viewOf(bytes), new DataView(new ArrayBuffer(nulls.length * width))];
  for (let slot = 0, at = 0; slot < nulls.length; slot++) {
    if (nulls[slot]) continue;
    for (let byte = 0; byte < width; byte += 4, at += 4)
      to.setInt32(slot * width + byte, from.getInt32(at, true), true);
  }
  return to;
}

function spreadEntries({ bytes, offsets }: TextEntries, nulls: Uint8Array): TextEntries {
  const ends = new Int32Array(nulls.length + 1);
  for (let slot = 0, entry = 0; slot < nulls.length; slot++) ends[slot + 1] = offsets[(entry += 1 - nulls[slot])];
  return new TextEntries(bytes, ends);
}

function scalarColumn(
  field: Scalar & { leaf: Leaf },
  { values }: LeafRows,
  nulls: Uint8Array | null,
  { options }: Reading,
) {
  if (values instanceof TextEntries)
    return binaryColumn(field, nulls ? spreadEntries(values, nulls) : values, nulls, options);
  const width = wordsIn(field.leaf) * 4;
  return fixedColumn(
    field,
    { view: nulls ? spreadWords(values, width, nulls) : viewOf(values), width, nulls },
    options,
  );
}

export function assemble(reading: Reading, top: Field, leaves: ReadonlyMap<number, LeafRows>): Promise<Column> {
  const { room } = reading;

  async function columnsOf(fields: readonly Field[], depth: Depth, count: number): Promise<Column[]> {
    const columns: Column[] = [];
    for (const field of fields) columns.push(await columnOf(field, depth));
    if (columns.some(({ values }) => values.length !== count)) throw new RangeError('the parts of a column disagree');
    return columns;
  }

  async function columnOf(field: Field, depth: Depth): Promise<Column> {
    const rows = leaves.get(leavesOf(field)[0].chunk) as LeafRows;
    const slots = slotsOf(rows, depth, field.defined);
    if (field.kind === 'struct')
      return structColumn(field, await columnsOf(field.fields, depth, slots.count), slots, room);
    if (field.kind !== 'list' && field.kind !== 'map') return scalarColumn(field, rows, slots.nulls, reading);
    const inner = { repetition: depth.repetition + 1, definition: field.defined + 1 };
    const lists: Lists = { offsets: offsetsOf(rows, slots.count, depth, inner), nulls: slots.nulls };
    const parts = field.kind === 'list' ? [field.item] : [field.key, field.value];
    const items = await readItems(lists, () => columnsOf(parts, inner, lists.offsets[slots.count]));
    return field.kind === 'list' ? listColumn(field.item, items[0], lists, room) : mapColumn(field, items, lists, room);
  }

  return columnOf(top, { repetition: 0, definition: 0 });
}

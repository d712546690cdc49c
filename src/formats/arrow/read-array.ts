import { unpackBits } from '../../storage/arrow-buffers.js';
import { gatherColumn, gatherOrNull } from '../../vector/batch.js';
import { type Column, columnBytes, intColumn, nullsOrNone, textColumn } from '../../vector/column.js';
import { TextBuilder, TextEntries, viewOf } from '../../vector/text-entries.js';
import type { Reading } from '../columnar/batch-room.js';
import { binaryColumn } from '../columnar/binary-columns.js';
import { fixedColumn, numbersOf } from '../columnar/fixed-columns.js';
import { listColumn, type Lists, mapColumn, readItems, structColumn } from '../columnar/nested-columns.js';
import { type Scalar, type Shape, sqlTypeOf } from '../columnar/shape.js';
import type { StagedBytes } from '../staged/staged-bytes.js';
import { checkDecodedSize } from '../staged/staged-format.js';
import { type Body, type BodyBuffer, openBuffers } from './read-message.js';
import type { Field } from './read-schema.js';

/** A field's share of a body. The first buffer, if it has any, tells its NULLs. */
export interface ArrowArray {
  readonly field: Field;
  readonly length: number;
  readonly nullCount: number;
  readonly buffers: readonly BodyBuffer[];
  readonly children: readonly ArrowArray[];
}

export interface ArrayReading extends Reading {
  dictionary(field: Field & { layout: 'dictionary' }): Promise<Column>;
}

const BUFFERS = {
  null: 0,
  runs: 0,
  struct: 1,
  'fixed-list': 1,
  bits: 2,
  fixed: 2,
  'fixed-binary': 2,
  list: 2,
  dictionary: 2,
  views: 2,
  binary: 3,
};

/** A view holds up to this many bytes itself. */
const INLINE_VIEW = 12;

export async function openArrays(file: StagedBytes, body: Body, fields: readonly Field[]): Promise<ArrowArray[]> {
  const buffers = await openBuffers(file, body);
  const [nodes, variadic] = [[...body.header.nodes], [...body.header.variadic]];
  const arrayOf = (field: Field): ArrowArray => {
    const node = nodes.shift();
    const count = BUFFERS[field.layout] + (field.layout === 'views' ? (variadic.shift() ?? 0) : 0);
    if (!node || buffers.length < count) throw new RangeError('a batch does not fit the schema');
    return { field, ...node, buffers: buffers.splice(0, count), children: field.children.map(arrayOf) };
  };
  return fields.map(arrayOf);
}

async function flagsOf(buffer: BodyBuffer, start: number, end: number, set: 0 | 1): Promise<Uint8Array> {
  const skipped = start % 8;
  const bits = await buffer.read((start - skipped) / 8, Math.ceil(end / 8));
  return unpackBits(bits, end - start + skipped, set).subarray(skipped);
}

async function numbersIn(
  buffer: BodyBuffer,
  width: number,
  start: number,
  end: number,
  nulls: Uint8Array | null = null,
) {
  return numbersOf({ view: viewOf(await buffer.read(start * width, end * width)), width, nulls }, false);
}

/** The offsets of some rows, counted from the first of them. */
async function offsetsOf({ room }: Reading, buffer: BodyBuffer, width: number, start: number, end: number) {
  const numbers = end > start ? await numbersIn(buffer, width, start, end + 1) : Float64Array.of(0);
  const [first, last] = [numbers[0], numbers[numbers.length - 1]];
  room.take(last - first);
  const offsets = new Int32Array(numbers.length);
  for (let row = 1; row < numbers.length; row++) {
    if (numbers[row] < numbers[row - 1]) throw new RangeError('offsets are out of order');
    offsets[row] = numbers[row] - first;
  }
  return { offsets, first, last };
}

function evenOffsets(count: number, step: number): Int32Array {
  return new Int32Array(count + 1).map((_, row) => row * step);
}

async function viewedEntries(
  { room }: Reading,
  array: ArrowArray,
  start: number,
  end: number,
  nulls: Uint8Array | null,
) {
  const [, viewBuffer, ...data] = array.buffers;
  const views = await viewBuffer.read(start * 16, end * 16);
  const words = viewOf(views);
  const lengthAt = (row: number) => (nulls?.[row] ? 0 : words.getUint32(row * 16, true));
  const bufferAt = (row: number) => words.getUint32(row * 16 + 8, true);
  const offsetAt = (row: number) => words.getUint32(row * 16 + 12, true);
  // Of each buffer, only the range that these rows use is read.
  const ranges = data.map(() => ({ from: Infinity, to: 0 }));
  for (let row = 0; row < end - start; row++) {
    room.take(lengthAt(row));
    if (lengthAt(row) <= INLINE_VIEW) continue;
    const range = ranges[bufferAt(row)];
    range.from = Math.min(range.from, offsetAt(row));
    range.to = Math.max(range.to, offsetAt(row) + lengthAt(row));
  }
  const used: Buffer[] = [];
  let size = 0;
  for (const [at, { from, to }] of ranges.entries()) {
    if (to === 0) continue;
    checkDecodedSize('the text of a record batch', (size += to - from));
    used[at] = await data[at].read(from, to);
  }
  const builder = new TextBuilder(end - start);
  for (let row = 0; row < end - start; row++) {
    const isInline = lengthAt(row) <= INLINE_VIEW;
    const from = isInline ? row * 16 + 4 : offsetAt(row) - ranges[bufferAt(row)].from;
    builder.pushBytes(isInline ? views : used[bufferAt(row)], from, from + lengthAt(row));
  }
  return builder.entries();
}

async function listsOf(
  reading: ArrayReading,
  { field: { shape }, children: [child] }: ArrowArray,
  lists: Lists,
  first: number,
) {
  const last = first + lists.offsets[lists.offsets.length - 1];
  const items = await readItems(lists, () =>
    readArrays(reading, shape.kind === 'map' ? child.children : [child], first, last),
  );
  if (shape.kind === 'map') return mapColumn(shape, items, lists, reading.room);
  return listColumn(child.field.shape, items[0], lists, reading.room);
}

async function expandedRuns(
  reading: ArrayReading,
  { children: [runs, values] }: ArrowArray,
  start: number,
  end: number,
) {
  const { width } = runs.field as Field & { layout: 'fixed' };
  checkDecodedSize('a column of runs', runs.length * 8);
  const ends = await numbersIn(runs.buffers[1], width, 0, runs.length);
  const first = ends.findIndex((runEnd) => runEnd > start);
  const places = new Int32Array(end - start);
  let run = first;
  for (let row = start; row < end; row++) {
    while (ends[run] <= row) run++;
    places[row - start] = run - first;
  }
  return gatherColumn(await readArray(reading, values, Math.max(first, 0), run + 1), places);
}

async function lookedUp(
  reading: ArrayReading,
  field: Field & { layout: 'dictionary' },
  codes: Float64Array,
  nulls: Uint8Array | null,
) {
  const dictionary = await reading.dictionary(field);
  const places = new Int32Array(codes.length);
  for (let row = 0; row < codes.length; row++) {
    places[row] = nulls?.[row] ? -1 : codes[row];
    if (codes[row] >= dictionary.values.length && !nulls?.[row]) throw new RangeError('a dictionary is too short');
  }
  return gatherOrNull(dictionary, places, sqlTypeOf(field.shape).name);
}

async function readArrays(reading: ArrayReading, arrays: readonly ArrowArray[], start: number, end: number) {
  const columns: Column[] = [];
  for (const array of arrays) columns.push(await readArray(reading, array, start, end));
  return columns;
}

/** The values from `start` up to `end`, in the SQL type of their shape. */
export async function readArray(reading: ArrayReading, array: ArrowArray, start: number, end: number): Promise<Column> {
  const { field, buffers } = array;
  const { room, options } = reading;
  const scalar = field.shape as Scalar;
  const count = end - start;
  if (!(end <= array.length)) throw new RangeError('an array is too short');
  room.take(count * 8);
  const nulls =
    array.nullCount > 0 && buffers.length > 0 ? nullsOrNone(await flagsOf(buffers[0], start, end, 0)) : null;
  const counted = (column: Column) => (room.take(columnBytes(column)), column);
  switch (field.layout) {
    case 'null':
      return textColumn(
        new TextEntries(Buffer.alloc(0), new Int32Array(count + 1)),
        nullsOrNone(new Uint8Array(count).fill(1)),
      );
    case 'bits':
      return intColumn(new Int32Array(await flagsOf(buffers[1], start, end, 1)), nulls);
    case 'fixed': {
      const { width } = field;
      return fixedColumn(
        scalar,
        { view: viewOf(await buffers[1].read(start * width, end * width)), width, nulls },
        options,
      );
    }
    case 'fixed-binary': {
      room.take(count * field.width);
      const bytes = await buffers[1].read(start * field.width, end * field.width);
      return binaryColumn(scalar, new TextEntries(bytes, evenOffsets(count, field.width)), nulls, options);
    }
    case 'binary': {
      const { offsets, first, last } = await offsetsOf(reading, buffers[1], field.width, start, end);
      return binaryColumn(scalar, new TextEntries(await buffers[2].read(first, last), offsets), nulls, options);
    }
    case 'views':
      return binaryColumn(scalar, await viewedEntries(reading, array, start, end, nulls), nulls, options);
    case 'list': {
      const { offsets, first } = await offsetsOf(reading, buffers[1], field.width, start, end);
      return listsOf(reading, array, { offsets, nulls }, first);
    }
    case 'fixed-list':
      room.take(count * field.width);
      return listsOf(reading, array, { offsets: evenOffsets(count, field.width), nulls }, start * field.width);
    case 'struct': {
      const columns = await readArrays(reading, array.children, start, end);
      return structColumn(field.shape as Shape & { kind: 'struct' }, columns, { count, nulls }, room);
    }
    case 'runs':
      return counted(await expandedRuns(reading, array, start, end));
    case 'dictionary':
      return counted(
        await lookedUp(reading, field, await numbersIn(buffers[1], field.width, start, end, nulls), nulls),
      );
  }
}

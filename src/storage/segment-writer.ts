import { randomUUID } from 'node:crypto';
import * as arrow from '@uwdata/flechette';
import { type TypeName, TYPES, type Value } from '../types/sql-type.js';
import { Arena } from '../vector/arena.js';
import { type Batch, sliceColumn } from '../vector/batch.js';
import { wideToText } from '../vector/batch-codec.js';
import { type Column, columnOf, rowNumbers, type TextColumn } from '../vector/column.js';
import { type Dictionary, dictionaryOf } from '../vector/group-table.js';
import { asBuffer, TextBuilder } from '../vector/text-entries.js';
import { ARROW_TYPES, packBits, toInt64 } from './arrow-buffers.js';
import { type BlobStore, checkedRange } from './blob-store.js';
import { countNulls, estimateDistinct, statisticsOf } from './column-statistics.js';
import {
  type BufferName,
  type ColumnChunk,
  type Encoding,
  type Segment,
  segmentKey,
  type TableColumn,
} from './table.js';

const INLINE_BYTES = 4096;

interface Encoded {
  readonly encoding: Encoding;
  readonly data: arrow.Column<unknown>;
  readonly scale?: number;
  /** The shown scales of a numeric, which get an Arrow column of their own. */
  readonly scales?: arrow.Column<unknown>;
}

/** The chunk that gives one row a value without storing it. */
export function constantChunk(type: TypeName, value: Value | null): ColumnChunk {
  const column = columnOf(type, [value]);
  const constant = { type, text: value === null ? null : TYPES[type].format(value) };
  return {
    encoding: 'constant',
    constant,
    buffers: {},
    ...statisticsOf(column, type),
    sorted: undefined,
  };
}

type ArrowValues = ConstructorParameters<typeof arrow.Batch>[0]['values'];

function arrowColumn(
  type: arrow.DataType,
  column: Column,
  values: ArrowValues,
  extra: object = {},
): arrow.Column<unknown> {
  const validity = column.nulls ? packBits(column.nulls, 0) : new Uint8Array(0);
  const batch = new arrow.Batch({
    length: column.values.length,
    nullCount: countNulls(column),
    type,
    validity,
    values,
  });
  return new arrow.Column([Object.assign(batch, extra)]);
}

function utf8Column(column: TextColumn): arrow.Column<unknown> {
  const builder = new TextBuilder(column.values.length, 0);
  builder.pushEntries(column.entries, column.values);
  const { bytes, offsets } = builder.entries();
  return arrowColumn(arrow.utf8(), column, bytes, { offsets });
}

function int64Type(type: TypeName, scale: number): arrow.DataType {
  if (type === 'numeric') return arrow.decimal64(18, scale);
  return ARROW_TYPES[type as 'bigint' | 'time' | 'timestamp' | 'timestamptz'];
}

/** How many rows show whether a column's values hardly ever repeat. */
const SAMPLE_ROWS = 8192;

/** Undefined unless a value occurs twice on average. */
function usefulDictionary(column: TextColumn): Dictionary | undefined {
  const { length } = column.values;
  const isMostlyNew = (part: Column, share: number) => estimateDistinct(part) > part.values.length * share;
  if (length > SAMPLE_ROWS && isMostlyNew(sliceColumn(column, 0, SAMPLE_ROWS), 0.8) && isMostlyNew(column, 0.5))
    return undefined;
  const dictionary = dictionaryOf(column);
  return dictionary.values.values.length * 2 > length ? undefined : dictionary;
}

function encode(column: Column, dictionary: Dictionary | undefined, type: TypeName, arena: Arena): Encoded {
  const plain = (encoding: Encoding, arrowType: arrow.DataType, values: ArrowValues): Encoded => ({
    encoding,
    data: arrowColumn(arrowType, column, values),
  });
  switch (column.form) {
    case 'int':
      if (type === 'boolean') return plain('bits', ARROW_TYPES.boolean, packBits(column.values, 1));
      if (type === 'smallint') return plain('int16', ARROW_TYPES.smallint, new Int16Array(column.values));
      return plain('int32', type === 'date' ? ARROW_TYPES.date : ARROW_TYPES.integer, column.values);
    case 'float':
      if (type === 'real') return plain('float32', ARROW_TYPES.real, new Float32Array(column.values));
      return plain('float64', ARROW_TYPES['double precision'], column.values);
    case 'text': {
      if (!dictionary) return { encoding: 'utf8', data: utf8Column(column) };
      const entries = utf8Column({ ...(dictionary.values as TextColumn), nulls: null });
      const arrowType = arrow.dictionary(entries.type, arrow.int32());
      return { encoding: 'utf8', data: arrowColumn(arrowType, column, dictionary.codes, { dictionary: entries }) };
    }
    case 'wide': {
      const values = type === 'numeric' ? undefined : toInt64(column);
      return values
        ? plain('int64', int64Type(type, 0), values)
        : { encoding: 'digits', data: utf8Column(wideToText(column)) };
    }
    case 'narrow': {
      const scales = column.shown ? arrowColumn(arrow.uint8(), { ...column, nulls: null }, column.shown) : undefined;
      return { ...plain('int64', int64Type(type, column.scale), toInt64(column, arena)), scale: column.scale, scales };
    }
  }
}

/** The arrays of a column, as read back from the file. */
function buffersOf(column: arrow.Column<unknown>): Partial<Record<BufferName, ArrayBufferView>> {
  const [batch] = column.data;
  const validity = batch.nullCount > 0 ? batch.validity : undefined;
  if (batch.type.typeId === arrow.Type.Utf8) return { validity, offsets: batch.offsets, text: batch.values };
  const { dictionary } = batch as { dictionary?: arrow.Column<unknown> };
  return { ...(dictionary && buffersOf(dictionary)), validity, values: batch.values };
}

/** Writes rows as one Arrow IPC file, and describes where its columns are. */
export async function writeSegment(blobs: BlobStore, columns: readonly TableColumn[], batch: Batch): Promise<Segment> {
  const arena = Arena.borrow();
  const parts = columns.map(({ name, type }, position) => {
    const column = withQuietNulls(batch.columns[position]);
    const dictionary = column.form === 'text' ? usefulDictionary(column) : undefined;
    return {
      name,
      ...encode(column, dictionary, type.name, arena),
      statistics: statisticsOf(column, type.name, dictionary?.values),
    };
  });
  const withScales = parts.filter((part) => part.scales);
  const named = [
    ...parts.map(({ name, data }) => ({ name, data })),
    ...parts.flatMap(({ name, scales }) => (scales ? [{ name: `${name} (scale)`, data: scales }] : [])),
  ];
  const table = new arrow.Table(
    { fields: named.map(({ name, data }) => arrow.field(name, data.type)) },
    named.map(({ data }) => data),
  );
  const file = arrow.tableToIPC(table, { format: 'file' }) as Uint8Array;
  arena.release();

  // Reading copies nothing, so the arrays that come back show where each buffer lies.
  const written = arrow.tableFromIPC(file);
  const chunks = parts.map((part, position): ColumnChunk => {
    const arrays = buffersOf(written.getChildAt(position));
    if (part.scales) arrays.scales = buffersOf(written.getChildAt(parts.length + withScales.indexOf(part))).values;
    const buffers = Object.entries(arrays as Record<BufferName, ArrayBufferView | undefined>).flatMap(
      ([name, array]) => {
        if (!array) return [];
        if (array.buffer !== file.buffer) throw new Error('the Arrow reader copied a buffer');
        return [[name, checkedRange(file, array.byteOffset - file.byteOffset, array.byteLength)] as const];
      },
    );
    return { encoding: part.encoding, scale: part.scale, buffers: Object.fromEntries(buffers), ...part.statistics };
  });

  const segment = { id: randomUUID(), rows: batch.length, columns: chunks };
  if (file.length <= INLINE_BYTES) return { ...segment, inline: asBuffer(file).toString('base64') };
  await blobs.put(segmentKey(segment.id), file);
  return segment;
}

/** Keeps leftover text, which may come from other rows or tables, out of the file. */
function withQuietNulls(column: Column): Column {
  const { nulls } = column;
  if (!nulls || column.form !== 'text') return column;
  const { bytes, offsets } = column.entries;
  if (column.values.every((entry, row) => nulls[row] === 0 || offsets[entry] === offsets[entry + 1])) return column;
  const builder = new TextBuilder(nulls.length);
  column.values.forEach((entry, row) =>
    builder.pushBytes(bytes, offsets[entry], offsets[nulls[row] ? entry : entry + 1]),
  );
  return { ...column, entries: builder.entries(), values: rowNumbers(nulls.length) };
}

import { TYPES } from '../types/sql-type.js';
import { type Batch, batchOf, gatherBatch, gatherColumn } from '../vector/batch.js';
import { textToWide } from '../vector/batch-codec.js';
import {
  type Column,
  columnBytes,
  columnOf,
  floatColumn,
  intColumn,
  narrowColumn,
  rowNumbers,
  textColumn,
} from '../vector/column.js';
import { asBuffer, TextEntries } from '../vector/text-entries.js';
import { fromInt64, unpackBits } from './arrow-buffers.js';
import { type BlobStore, type ByteRange, readChecked } from './blob-store.js';
import { all, type Cache, type Eventually } from './cache.js';
import { damaged } from './records.js';
import { type BufferName, type ColumnChunk, type Segment, segmentKey } from './table.js';

const NOTHING = new Uint8Array(0);

function decode(chunk: ColumnChunk, rows: number, buffers: Partial<Record<BufferName, Uint8Array>>): Column {
  const { validity, values = NOTHING, offsets = NOTHING, text = NOTHING, scales } = buffers;
  const nulls = validity ? unpackBits(validity, rows, 0) : null;
  const { buffer, byteOffset } = values;
  switch (chunk.encoding) {
    case 'bits':
      return intColumn(new Int32Array(unpackBits(values, rows, 1)), nulls);
    case 'int16':
      return intColumn(new Int32Array(new Int16Array(buffer, byteOffset, rows)), nulls);
    case 'int32':
      return intColumn(new Int32Array(buffer, byteOffset, rows), nulls);
    case 'float32':
      return floatColumn(new Float64Array(new Float32Array(buffer, byteOffset, rows)), nulls);
    case 'float64':
      return floatColumn(new Float64Array(buffer, byteOffset, rows), nulls);
    case 'int64':
      return fromInt64(values, nulls, chunk.scale ?? 0, scales ? scales.slice() : null);
    case 'utf8':
    case 'digits': {
      const entries = new TextEntries(
        asBuffer(text),
        new Int32Array(offsets.buffer, offsets.byteOffset, offsets.length / 4),
      );
      const column = textColumn(entries, nulls, buffers.values && new Int32Array(buffer, byteOffset, rows));
      return chunk.encoding === 'utf8' ? column : textToWide(column);
    }
    case 'constant': {
      const { type, text } = chunk.constant as NonNullable<ColumnChunk['constant']>;
      return gatherColumn(columnOf(type, [text === null ? null : TYPES[type].parse(text)]), new Int32Array(rows));
    }
    case 'counting': {
      const first = Number(chunk.min);
      return narrowColumn(new Float64Array(rowNumbers(rows)).map((row) => first + row));
    }
  }
}

/** A column's position in the table can change, but not where it lies in the file. */
function cacheKey({ id, rows }: Segment, { buffers, constant, min }: ColumnChunk): string {
  const place = buffers.values ?? buffers.offsets;
  return place ? `${id}/${place[0]}` : JSON.stringify([rows, constant ?? min]);
}

/** One column of a segment, with its deleted rows. Only that column's bytes are read, and each buffer is checked. */
export function readColumn(
  blobs: BlobStore,
  cache: Cache,
  segment: Segment,
  position: number,
  keep: boolean,
): Eventually<Column> {
  const chunk = segment.columns[position];
  const load = async () => {
    const { inline } = segment;
    const key = segmentKey(segment.id);
    const read = (range: ByteRange) =>
      inline === undefined
        ? blobs.get(key, range)
        : Promise.resolve(
            new Uint8Array(Buffer.from(inline, 'base64').subarray(range.offset, range.offset + range.length)),
          );
    const wanted = Object.entries(chunk.buffers).sort(([, a], [, b]) => a[0] - b[0] || a[1] - b[1]);
    const parts = await readChecked(
      read,
      wanted.map(([, range]) => range),
    );
    if (!parts) throw damaged(key);
    const value = decode(chunk, segment.rows, Object.fromEntries(wanted.map(([name], at) => [name, parts[at]])));
    const stored = parts.reduce((bytes, part) => bytes + part.length, 0);
    return {
      value,
      bytes: value.form === 'text' && stored > 0 ? stored : columnBytes(value) + (value.nulls?.length ?? 0),
    };
  };
  return cache.obtain(cacheKey(segment, chunk), load, keep);
}

/** Some columns of a segment: of the stored rows at `rows`, or else of all. */
export async function readRows(
  { blobs, cache }: { readonly blobs: BlobStore; readonly cache: Cache },
  segment: Segment,
  positions: readonly number[],
  rows?: Int32Array,
  keep = true,
): Promise<Batch> {
  const columns = await all(positions.map((position) => readColumn(blobs, cache, segment, position, keep)));
  const stored = batchOf(columns, segment.rows);
  return rows ? gatherBatch(stored, rows) : stored;
}

/** What one column of some segments takes in their files. */
export function storedBytes(segments: readonly Segment[], position: number): number {
  return segments
    .flatMap(({ columns }) => Object.values(columns[position].buffers))
    .reduce((sum, [, length]) => sum + length, 0);
}

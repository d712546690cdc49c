import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { compressSync } from 'snappy';
import type { ResultColumn } from '../../plan/logical.js';
import { packBits } from '../../storage/arrow-buffers.js';
import type { Batch } from '../../vector/batch.js';
import { ByteSink } from '../byte-sink.js';
import { FixedValues } from '../columnar/fixed-values.js';
import { ListValues } from '../columnar/list-values.js';
import { RowCollector } from '../columnar/row-collector.js';
import { elementColumn, requireColumns } from '../columnar/value-type.js';
import type { PartWriter } from '../file-format.js';
import { type Bounds, int32Bounds, int64Bounds } from './bounds.js';
import { writeBytes, writeCodes, writeLevels, writeListLevels, writePlainText } from './encodings.js';
import { leafElement } from './schema.js';
import { TextValues } from './text-values.js';

/** What the footer needs of one column of a row group. Lengths include the pages' headers. */
export interface ChunkNote {
  readonly length: number;
  readonly uncompressed: number;
  /** The length of the dictionary page, if there is one. */
  readonly dictionary?: number;
  /** Of an array: its elements, and one more for each row that has none. */
  readonly levels?: number;
  readonly nulls: number;
  readonly bounds?: Bounds;
}

type Leaf = ReturnType<typeof leafElement>;
type PageHeader = Parameters<typeof writePageHeader>[1];

const WIDTHS = { BOOLEAN: 1, INT32: 4, FLOAT: 4, INT64: 8, DOUBLE: 8, FIXED_LEN_BYTE_ARRAY: 16 } as const;

/** The pages of one column of a row group. */
class Chunk {
  readonly pieces: Uint8Array[] = [];
  length = 0;
  uncompressed = 0;

  /** Compresses the page, and empties it. */
  add(page: ByteSink, header: Omit<PageHeader, `${string}_page_size`>): void {
    const body = compressSync(page.contents());
    const writer = new ByteWriter(64);
    writePageHeader(writer, { ...header, uncompressed_page_size: page.length, compressed_page_size: body.length });
    this.pieces.push(writer.getBytes(), body);
    this.length += writer.offset + body.length;
    this.uncompressed += writer.offset + page.length;
    page.length = 0;
  }
}

/** Appends values in the plain encoding. Gives the bounds of integers, by which readers skip row groups. */
function writePlain(
  page: ByteSink,
  values: FixedValues,
  { type, converted_type: converted }: Leaf,
): Bounds | undefined {
  if (type === 'BOOLEAN') return void writeBytes(page, packBits(values.copyTo(new Uint8Array(values.count)), 1));
  page.reserve(values.count * values.width);
  const bytes = values.copyTo(page.bytes.subarray(page.length));
  page.length += bytes.length;
  // Decimals of this type alone are big-endian.
  if (type === 'FIXED_LEN_BYTE_ARRAY' && converted === 'DECIMAL') {
    for (let start = 0; start < bytes.length; start += 16) {
      for (let low = start, high = start + 15; low < high; low++, high--) {
        const byte = bytes[low];
        bytes[low] = bytes[high];
        bytes[high] = byte;
      }
    }
  }
  if (values.count === 0) return undefined;
  return type === 'INT32' ? int32Bounds(bytes) : type === 'INT64' ? int64Bounds(bytes) : undefined;
}

/** How much of a list's path is present at one place. */
const DEFINED = { nothing: 0, list: 1, place: 2, element: 3 };

/** Appends the repetition and definition levels of a list column, and returns how many there are of each. */
function writeListShape(
  page: ByteSink,
  { lengths, elements }: ListValues<FixedValues | TextValues>,
  rows: number,
  nulls: Uint8Array | null,
): number {
  const repeated = new Int32Array(rows + elements.rows);
  const defined = new Int32Array(repeated.length);
  const missing = elements.nulls(0);
  let count = 0;
  for (let row = 0, list = 0, element = 0; row < rows; row++) {
    const length = nulls?.[row] ? 0 : lengths[list++];
    if (length === 0) defined[count++] = nulls?.[row] ? DEFINED.nothing : DEFINED.list;
    for (let at = 0; at < length; at++, element++) {
      repeated[count] = Math.sign(at);
      defined[count++] = missing?.[element] ? DEFINED.place : DEFINED.element;
    }
  }
  writeListLevels(page, repeated.subarray(0, count), 1);
  writeListLevels(page, defined.subarray(0, count), 2);
  return count;
}

/** One row group, in which each column is one data page, after its dictionary if it has one. */
export class RowGroupWriter implements PartWriter {
  private readonly leaves: Leaf[];
  private readonly values: (FixedValues | TextValues | ListValues<FixedValues | TextValues>)[];
  private readonly collector: RowCollector;

  constructor(columns: readonly ResultColumn[], maxBytes: number) {
    requireColumns(columns, 'Parquet');
    this.leaves = columns.map(leafElement);
    this.values = this.leaves.map(({ type }, position) => {
      const element = elementColumn(columns[position]);
      const values =
        type === 'BYTE_ARRAY' ? new TextValues() : new FixedValues(element ?? columns[position], WIDTHS[type]);
      return element ? new ListValues(element, values) : values;
    });
    this.collector = new RowCollector(columns, this.values, maxBytes);
  }

  add(batch: Batch): number {
    return this.collector.add(batch);
  }

  get isFull(): boolean {
    return this.collector.isFull;
  }

  finish(): { bytes: Uint8Array; note: ChunkNote[] } {
    const page = new ByteSink();
    const chunks = this.values.map(() => new Chunk());
    const note = chunks.map((chunk, position) => this.writeChunk(position, page, chunk));
    page.release();
    const bytes = new Uint8Array(chunks.reduce((length, chunk) => length + chunk.length, 0));
    let at = 0;
    for (const piece of chunks.flatMap(({ pieces }) => pieces)) bytes.set(piece, (at += piece.length) - piece.length);
    return { bytes, note };
  }

  private writeChunk(position: number, page: ByteSink, chunk: Chunk): ChunkNote {
    const { rows } = this.collector;
    const collected = this.values[position];
    const values = collected instanceof ListValues ? collected.values : collected;
    const text = values instanceof TextValues ? values.finish() : undefined;
    let dictionary, bounds, levels;
    if (text?.codes) {
      writePlainText(page, text.entries);
      chunk.add(page, {
        type: 'DICTIONARY_PAGE',
        dictionary_page_header: { num_values: text.entries.count, encoding: 'PLAIN' },
      });
      dictionary = chunk.length;
    }
    const nulls = this.collector.nulls(position);
    if (collected instanceof ListValues) levels = writeListShape(page, collected, rows, nulls);
    else writeLevels(page, rows, nulls);
    if (text?.codes) writeCodes(page, text.codes, text.entries.count);
    else if (text) writePlainText(page, text.entries);
    else bounds = writePlain(page, values as FixedValues, this.leaves[position]);
    chunk.add(page, {
      type: 'DATA_PAGE',
      data_page_header: {
        num_values: levels ?? rows,
        encoding: dictionary ? 'RLE_DICTIONARY' : 'PLAIN',
        definition_level_encoding: 'RLE',
        repetition_level_encoding: 'RLE',
      },
    });
    return {
      length: chunk.length,
      uncompressed: chunk.uncompressed,
      dictionary,
      levels,
      nulls: (levels ?? rows) - values.count,
      bounds,
    };
  }
}

import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { compressSync } from 'snappy';
import type { ResultColumn } from '../../plan/logical.js';
import { packBits } from '../../storage/arrow-buffers.js';
import type { Batch } from '../../vector/batch.js';
import { ByteSink } from '../byte-sink.js';
import { FixedValues } from '../columnar/fixed-values.js';
import { RowCollector } from '../columnar/row-collector.js';
import { requireColumns } from '../columnar/value-type.js';
import type { PartWriter } from '../file-format.js';
import { type Bounds, int32Bounds, int64Bounds } from './bounds.js';
import { writeBytes, writeCodes, writeLevels, writePlainText } from './encodings.js';
import { type PhysicalType, schemaElement } from './schema.js';
import { TextValues } from './text-values.js';

/** What the footer needs of one column of a row group. Lengths include the pages' headers. */
export interface ChunkNote {
  readonly length: number;
  readonly uncompressed: number;
  /** The length of the dictionary page, if there is one. */
  readonly dictionary?: number;
  readonly nulls: number;
  readonly bounds?: Bounds;
}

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
function writePlain(page: ByteSink, values: FixedValues, type: PhysicalType): Bounds | undefined {
  if (type === 'BOOLEAN') return void writeBytes(page, packBits(values.copyTo(new Uint8Array(values.count)), 1));
  page.reserve(values.count * values.width);
  const bytes = values.copyTo(page.bytes.subarray(page.length));
  page.length += bytes.length;
  // Decimals of this type alone are big-endian.
  if (type === 'FIXED_LEN_BYTE_ARRAY') {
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

/** One row group, in which each column is one data page, after its dictionary if it has one. */
export class RowGroupWriter implements PartWriter {
  private readonly types: PhysicalType[];
  private readonly values: (FixedValues | TextValues)[];
  private readonly collector: RowCollector;

  constructor(columns: readonly ResultColumn[], maxBytes: number) {
    requireColumns(columns, 'Parquet');
    this.types = columns.map((column) => schemaElement(column).type);
    this.values = this.types.map((type, position) =>
      type === 'BYTE_ARRAY' ? new TextValues() : new FixedValues(columns[position], WIDTHS[type]),
    );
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
    const values = this.values[position];
    const text = values instanceof TextValues ? values.finish() : undefined;
    let dictionary, bounds;
    if (text?.codes) {
      writePlainText(page, text.entries);
      chunk.add(page, {
        type: 'DICTIONARY_PAGE',
        dictionary_page_header: { num_values: text.entries.count, encoding: 'PLAIN' },
      });
      dictionary = chunk.length;
    }
    writeLevels(page, rows, this.collector.nulls(position));
    if (text?.codes) writeCodes(page, text.codes, text.entries.count);
    else if (text) writePlainText(page, text.entries);
    else bounds = writePlain(page, values as FixedValues, this.types[position]);
    chunk.add(page, {
      type: 'DATA_PAGE',
      data_page_header: {
        num_values: rows,
        encoding: dictionary ? 'RLE_DICTIONARY' : 'PLAIN',
        definition_level_encoding: 'RLE',
        repetition_level_encoding: 'RLE',
      },
    });
    return { length: chunk.length, uncompressed: chunk.uncompressed, dictionary, nulls: rows - values.count, bounds };
  }
}

import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import type { ResultColumn } from '../../plan/logical.js';
import { DECLARED_TYPES_KEY, declaredTypesNote } from '../columnar/declared-types.js';
import { requireColumns } from '../columnar/value-type.js';
import type { FileFormat, WrittenPart } from '../file-format.js';
import { type ChunkNote, RowGroupWriter } from './row-group.js';
import { type FileMetadata, leafElement, schemaPath } from './schema.js';

const MAGIC = 'PAR1';

type RowGroup = FileMetadata['row_groups'][number];

function columnChunk(column: ResultColumn, note: ChunkNote, offset: number, rows: number): RowGroup['columns'][number] {
  const { type, converted_type: converted } = leafElement(column);
  // The library takes a decimal's units only as a BigInt, and other 32-bit values only as a number.
  const [min, max] =
    note.bounds?.map((bound) => (type === 'INT32' && converted !== 'DECIMAL' ? Number(bound) : BigInt(bound))) ?? [];
  return {
    file_offset: 0n,
    meta_data: {
      type,
      encodings: note.dictionary ? ['PLAIN', 'RLE', 'RLE_DICTIONARY'] : ['PLAIN', 'RLE'],
      path_in_schema: schemaPath(column).map(({ name }) => name),
      codec: 'SNAPPY',
      num_values: BigInt(note.levels ?? rows),
      total_uncompressed_size: BigInt(note.uncompressed),
      total_compressed_size: BigInt(note.length),
      data_page_offset: BigInt(offset + (note.dictionary ?? 0)),
      dictionary_page_offset: note.dictionary ? BigInt(offset) : undefined,
      statistics: { null_count: BigInt(note.nulls), min_value: min, max_value: max },
    },
  };
}

function rowGroup(columns: readonly ResultColumn[], { offset, length, rows, note }: WrittenPart): RowGroup {
  const chunks = note as ChunkNote[];
  let end = offset;
  return {
    columns: chunks.map((chunk, at) => columnChunk(columns[at], chunk, (end += chunk.length) - chunk.length, rows)),
    total_byte_size: BigInt(chunks.reduce((bytes, chunk) => bytes + chunk.uncompressed, 0)),
    num_rows: BigInt(rows),
    file_offset: BigInt(offset),
    total_compressed_size: BigInt(length),
  };
}

/** A part is one row group. Its pages hold no offsets, so it can be written before its place in the file is known. */
export const PARQUET_FILE: FileFormat = {
  extension: 'parquet',
  mediaType: 'application/vnd.apache.parquet',

  header(columns) {
    requireColumns(columns, 'Parquet');
    return new TextEncoder().encode(MAGIC);
  },

  createPart: (columns, maxBytes) => new RowGroupWriter(columns, maxBytes),

  footer(columns, parts) {
    const writer = new ByteWriter();
    writeMetadata(writer, {
      version: 1,
      created_by: 'dogear',
      schema: [{ name: 'schema', num_children: columns.length }, ...columns.flatMap(schemaPath)],
      num_rows: BigInt(parts.reduce((rows, part) => rows + part.rows, 0)),
      row_groups: parts.map((part) => rowGroup(columns, part)),
      key_value_metadata: [{ key: DECLARED_TYPES_KEY, value: declaredTypesNote(columns) }],
      metadata_length: 0,
    });
    writer.appendBytes(Buffer.from(MAGIC));
    return writer.getBytes();
  },
};

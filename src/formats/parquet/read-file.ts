import { type ColumnChunk, type FileMetaData, parquetMetadata, parquetSchema, type RowGroup } from 'hyparquet';
import { unsupported } from '../../types/errors.js';
import { inBatches } from '../columnar/batch-room.js';
import { readColumns } from '../columnar/convert-column.js';
import { DECLARED_TYPES_KEY, declaredColumns } from '../columnar/declared-types.js';
import { fileError } from '../incoming-file.js';
import { checkMetadataSize, type Part, type StagedFormat } from '../staged/staged-format.js';
import type { StagedBytes } from '../staged/staged-bytes.js';
import { assemble, leavesOf } from './assemble.js';
import { type Chunk, type LeafRows, readRows } from './read-chunk.js';
import { checkCodec } from './read-page.js';
import { type Field, fieldsOf } from './read-schema.js';

interface Group extends Part {
  readonly bytes: number;
  readonly chunks: readonly Chunk[];
}

async function readFooter(file: StagedBytes): Promise<FileMetaData> {
  const magic = (await file.read(0, Math.min(4, file.size))).toString('latin1');
  if (magic === 'PARE') throw unsupported('an encrypted Parquet file');
  if (magic !== 'PAR1') throw fileError('this is not a Parquet file: it does not start with PAR1');
  const tail = await file.read(Math.max(0, file.size - 8), Math.min(8, file.size));
  if (tail.toString('latin1', 4) !== 'PAR1') throw fileError('the Parquet file is cut off: it does not end with PAR1');
  const length = tail.readUint32LE(0) + 8;
  if (length < file.size) checkMetadataSize(length);
  return parquetMetadata(await file.read(file.size - length, length), { geoparquet: false });
}

function metadataOf({ file_path: path, crypto_metadata: crypto, meta_data: metadata }: ColumnChunk) {
  if (path) throw unsupported('a Parquet file whose columns are in other files');
  if (crypto || !metadata) throw unsupported('an encrypted Parquet column');
  checkCodec(metadata.codec);
  return metadata;
}

function groupOf(group: RowGroup, firstRow: number): Group {
  const rows = Number(group.num_rows);
  let bytes = 0;
  const chunks = group.columns.map(metadataOf).map((metadata) => {
    const { codec, dictionary_page_offset: dictionary, data_page_offset: data } = metadata;
    bytes += Number(metadata.total_uncompressed_size) + Number(metadata.num_values) * 8;
    const start = Number(dictionary && (dictionary < data || !data) ? dictionary : data);
    return { codec, start, end: start + Number(metadata.total_compressed_size), page: start, used: 0 };
  });
  return { firstRow, rows, bytes, chunks };
}

export const PARQUET_FILES: StagedFormat<readonly Field[], Group> = {
  title: 'Parquet',

  async survey({ file }) {
    const footer = await readFooter(file);
    const root = parquetSchema(footer);
    const fields = fieldsOf(root);
    const note = footer.key_value_metadata?.find(({ key }) => key === DECLARED_TYPES_KEY)?.value;
    const names = root.children.map(({ element }) => element.name);
    const columns = declaredColumns(names, fields, note);
    let rows = 0;
    const parts = footer.row_groups
      .filter((group) => group.num_rows > 0)
      .map((group) => groupOf(group, (rows += Number(group.num_rows)) - Number(group.num_rows)));
    if (rows < footer.num_rows) throw new RangeError('its row groups have fewer rows than it declares');
    return { columns, plan: fields, parts };
  },

  async *read(source, fields, groups, wanted) {
    for (const group of groups) {
      let { chunks } = group;
      yield* inBatches(source, group, async (reading) => {
        const rests = [...chunks];
        const columns = await readColumns(wanted, fields, reading.firstRow, async (at) => {
          const leaves = new Map<number, LeafRows>();
          for (const leaf of leavesOf(fields[at])) {
            const { rows, rest } = await readRows(reading, leaf, chunks[leaf.chunk]);
            leaves.set(leaf.chunk, rows);
            rests[leaf.chunk] = rest;
          }
          return assemble(reading, fields[at], leaves);
        });
        chunks = rests;
        return columns;
      });
      if (chunks.some(({ used }) => used > 0)) throw new RangeError('a column has more rows than its row group');
    }
  },
};

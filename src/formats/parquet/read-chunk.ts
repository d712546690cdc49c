import { crc32 } from 'node:zlib';
import type { CompressionCodec } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { asBuffer, TextBuilder, type TextEntries, totalLength, viewOf } from '../../vector/text-entries.js';
import type { Reading } from '../columnar/batch-room.js';
import { checkDecodedSize } from '../staged/staged-format.js';
import type { StagedBytes } from '../staged/staged-bytes.js';
import { countDefined, decodeDictionary, decodePage, type Page, type Values, wordsIn } from './read-page.js';
import type { Leaf } from './read-schema.js';

/** A column chunk, and how far it has been read: up to level `used` of the page at `page`. */
export interface Chunk {
  readonly codec: CompressionCodec;
  readonly start: number;
  readonly end: number;
  readonly page: number;
  readonly used: number;
}

/** The levels of whole rows of a leaf, and the values that are not NULL. */
export interface LeafRows {
  readonly count: number;
  readonly repetitions: Uint8Array | null;
  readonly definitions: Uint8Array | null;
  readonly values: Buffer | TextEntries;
}

const READ_AHEAD = 2 ** 20;

/** A header's length is known only once it is read. Few are longer than this. */
const HEADER_BYTES = 1024;

async function readHeader(file: StagedBytes, offset: number, end: number) {
  for (let length = HEADER_BYTES; ; length *= 16) {
    const isLast = length >= Math.min(end - offset, 2 ** 22);
    const bytes = await file.read(offset, Math.min(length, end - offset), Math.min(READ_AHEAD, end - offset));
    const reader = { view: viewOf(bytes), offset: 0 };
    try {
      const header = parquetHeader(reader);
      if (isLast || reader.offset < bytes.length) return { header, start: offset + reader.offset };
    } catch (error) {
      if (isLast) throw error;
    }
  }
}

async function readPage(file: StagedBytes, offset: number, end: number) {
  const { header, start } = await readHeader(file, offset, end);
  const { compressed_page_size: length, uncompressed_page_size: size, crc } = header;
  checkDecodedSize('a page', Math.max(length, size));
  const bytes = await file.read(start, length, Math.min(READ_AHEAD, Math.max(0, end - start - length)));
  if (crc !== undefined && crc >>> 0 !== crc32(bytes)) throw new Error('a page fails its checksum');
  return { header, bytes, next: start + length };
}

/** The end of the levels from `start` that belong to the current row and at most `rows` more, and how many those are. */
function rowsIn({ count, repetitions }: Page, start: number, rows: number): { end: number; begun: number } {
  if (!repetitions) return { end: Math.min(count, start + rows), begun: Math.min(count - start, rows) };
  let begun = 0;
  let end = start;
  for (; end < count && (repetitions[end] > 0 || begun < rows); end++) begun += +(repetitions[end] === 0);
  return { end, begun };
}

/** Reads the next rows of a chunk, one page at a time. */
export async function readRows(
  { file, room, rows }: Reading,
  leaf: Leaf,
  chunk: Chunk,
): Promise<{ rows: LeafRows; rest: Chunk }> {
  const width = wordsIn(leaf);
  const parts = { repetitions: [] as Uint8Array[], definitions: [] as Uint8Array[], words: [] as Uint8Array[] };
  const strings = new TextBuilder(width > 0 ? 0 : rows);
  let count = 0;
  const keep = ({ repetitions, definitions, values }: Page, start: number, end: number) => {
    const first = countDefined(definitions, leaf, 0, start);
    const last = first + countDefined(definitions, leaf, start, end);
    room.take((end - start) * 8);
    count += end - start;
    if (repetitions) parts.repetitions.push(repetitions.subarray(start, end));
    if (definitions) parts.definitions.push(definitions.subarray(start, end));
    if (values instanceof Int32Array)
      return void parts.words.push(asBuffer(values.subarray(first * width, last * width)));
    const codes = values.codes.subarray(first, last);
    room.take(totalLength(values.entries, codes));
    strings.pushEntries(values.entries, codes);
  };

  let dictionary: Values | undefined;
  let { page: offset, used } = chunk;
  const first = await readPage(file, chunk.start, chunk.end);
  if (first.header.type === 'DICTIONARY_PAGE')
    dictionary = decodeDictionary(leaf, chunk.codec, first.header, first.bytes);
  let wanted = rows;
  // A row of lists may go on in the next page.
  while (offset < chunk.end && (wanted > 0 || leaf.maxRepetition > 0)) {
    const { header, bytes, next } = offset === chunk.start ? first : await readPage(file, offset, chunk.end);
    if (header.type === 'DATA_PAGE' || header.type === 'DATA_PAGE_V2') {
      const page = decodePage(leaf, chunk.codec, header, bytes, dictionary);
      const { end, begun } = rowsIn(page, used, wanted);
      keep(page, used, end);
      wanted -= begun;
      used = end;
      if (end < page.count) break;
    }
    [offset, used] = [next, 0];
  }
  if (wanted > 0) throw new RangeError('a column has fewer rows than its row group');
  return {
    rows: {
      count,
      repetitions: leaf.maxRepetition > 0 ? Buffer.concat(parts.repetitions) : null,
      definitions: leaf.maxDefinition > 0 ? Buffer.concat(parts.definitions) : null,
      values: width > 0 ? Buffer.concat(parts.words) : strings.entries(),
    },
    rest: { ...chunk, page: offset, used },
  };
}

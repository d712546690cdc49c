import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import type { CompressionCodec, Compressors, DataReader, Encoding } from 'hyparquet';
import type { parquetHeader } from 'hyparquet/src/column.js';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { deltaBinaryUnpack, deltaByteArray } from 'hyparquet/src/delta.js';
import { readRleBitPackedHybrid } from 'hyparquet/src/encoding.js';
import { compressors, decompressZstd } from 'hyparquet-compressors';
import { unpackBits } from '../../storage/arrow-buffers.js';
import { unsupported } from '../../types/errors.js';
import { gatherInts } from '../../vector/batch.js';
import { rowNumbers } from '../../vector/column.js';
import { asBuffer, TextBuilder, TextEntries, viewOf } from '../../vector/text-entries.js';
import { checkDecodedSize } from '../staged/staged-format.js';
import type { Leaf } from './read-schema.js';

// The library would make an object of each value. Its decoders of runs and deltas fill typed arrays here instead.

export type PageHeader = ReturnType<typeof parquetHeader>;

/** Values that are not NULL: numbers as 32-bit words, or strings of bytes. */
export type Values = Int32Array | { readonly entries: TextEntries; readonly codes: Int32Array };

export interface Page {
  readonly count: number;
  /** Null where all levels are 0. */
  readonly repetitions: Uint8Array | null;
  readonly definitions: Uint8Array | null;
  readonly values: Values;
}

/** Each is held to the length that the page declares. */
const DECOMPRESSORS: Compressors = {
  ...compressors,
  GZIP: (input, length) => gunzipSync(input, { maxOutputLength: length + 1 }),
  BROTLI: (input, length) => brotliDecompressSync(input, { maxOutputLength: length + 1 }),
  ZSTD: (input, length) => decompressZstd(input, new Uint8Array(length)),
};

const WORDS = { BOOLEAN: 1, INT32: 1, FLOAT: 1, INT64: 2, DOUBLE: 2, INT96: 3, BYTE_ARRAY: 0, FIXED_LEN_BYTE_ARRAY: 0 };

/** The 32-bit words in each value, or 0 for strings of bytes. */
export function wordsIn({ physical }: Leaf): number {
  return WORDS[physical];
}

export function checkCodec(codec: CompressionCodec): void {
  if (codec !== 'UNCOMPRESSED' && !DECOMPRESSORS[codec]) throw unsupported(`the Parquet codec ${codec}`);
}

function decompressed(bytes: Uint8Array, length: number, codec: CompressionCodec): Buffer {
  return length === 0 ? Buffer.alloc(0) : asBuffer(decompressPage(bytes, length, codec, DECOMPRESSORS));
}

function leading(bytes: Buffer, length: number): Buffer {
  if (length < 0 || length > bytes.length) throw new RangeError('a page ends too soon');
  return bytes.subarray(0, length);
}

function readerOf(bytes: Uint8Array): DataReader {
  return { view: viewOf(bytes), offset: 0 };
}

function endToEnd(bytes: Buffer, lengths: Int32Array): Values {
  const offsets = new Int32Array(lengths.length + 1);
  for (let at = 0; at < lengths.length; at++) {
    if (lengths[at] < 0 || lengths[at] > bytes.length - offsets[at]) throw new RangeError('a page ends too soon');
    offsets[at + 1] = offsets[at] + lengths[at];
  }
  return { entries: new TextEntries(bytes, offsets), codes: rowNumbers(lengths.length) };
}

/** Every second entry is a value, and those between are the lengths. */
function lengthPrefixed(bytes: Buffer, count: number): Values {
  const view = viewOf(bytes);
  const offsets = new Int32Array(count * 2 + 1);
  const codes = new Int32Array(count);
  for (let value = 0, at = 0; value < count; value++) {
    offsets[value * 2 + 1] = at + 4;
    at += 4 + view.getUint32(at, true);
    if (at > bytes.length) throw new RangeError('a page ends too soon');
    offsets[value * 2 + 2] = at;
    codes[value] = value * 2 + 1;
  }
  return { entries: new TextEntries(bytes, offsets), codes };
}

function plainValues(leaf: Leaf, bytes: Buffer, count: number): Values {
  if (leaf.physical === 'BOOLEAN') return new Int32Array(unpackBits(leading(bytes, Math.ceil(count / 8)), count, 1));
  if (leaf.physical === 'BYTE_ARRAY') return lengthPrefixed(bytes, count);
  if (leaf.physical === 'FIXED_LEN_BYTE_ARRAY') return endToEnd(bytes, new Int32Array(count).fill(leaf.fixedLength));
  return new Int32Array(new Uint8Array(leading(bytes, count * wordsIn(leaf) * 4)).buffer);
}

function lookedUp(leaf: Leaf, bytes: Buffer, count: number, dictionary: Values | undefined): Values {
  if (!dictionary) throw new TypeError('a page has no dictionary');
  const width = wordsIn(leaf);
  const size = dictionary instanceof Int32Array ? dictionary.length / width : dictionary.codes.length;
  const places = new Int32Array(count);
  // The library reads wider numbers wrongly.
  if (bytes[0] > 24) throw unsupported('a Parquet dictionary of more than 16 million values');
  if (bytes.readUint8(0) > 0) readRleBitPackedHybrid(readerOf(bytes.subarray(1)), bytes[0], places, bytes.length - 1);
  for (let at = 0; at < count; at++) if (places[at] >= size) throw new RangeError('a dictionary is too short');
  if (!(dictionary instanceof Int32Array)) return { ...dictionary, codes: gatherInts(dictionary.codes, places) };
  const words = new Int32Array(count * width);
  for (let at = 0, to = 0; at < count; at++)
    for (let word = 0; word < width; word++) words[to++] = dictionary[places[at] * width + word];
  return words;
}

function deltas<T extends Int32Array | BigInt64Array>(reader: DataReader, numbers: T): T {
  deltaBinaryUnpack(reader, numbers.length, numbers);
  return numbers;
}

function prefixCompressed(bytes: Buffer, count: number): Values {
  const shared = deltas(readerOf(bytes), new Int32Array(count)).reduce((sum, length) => sum + Math.abs(length), 0);
  checkDecodedSize('a page', shared + bytes.length);
  const values = new Array<Uint8Array>(count);
  deltaByteArray(readerOf(bytes), count, values);
  const builder = new TextBuilder(count, shared + bytes.length);
  for (const value of values) builder.pushBytes(asBuffer(value), 0, value.length);
  return { entries: builder.entries(), codes: rowNumbers(count) };
}

/** The first bytes of all values come first, then their second bytes, and so on. */
function interleaved(streams: Buffer, count: number): Buffer {
  const width = streams.length / count;
  const bytes = Buffer.allocUnsafe(streams.length);
  for (let stream = 0, from = 0; stream < width; stream++)
    for (let value = 0; value < count; value++) bytes[value * width + stream] = streams[from++];
  return bytes;
}

function decodeValues(leaf: Leaf, encoding: Encoding, bytes: Buffer, count: number, dictionary?: Values): Values {
  const { physical } = leaf;
  const reader = readerOf(bytes);
  if (count === 0 || encoding === 'PLAIN') return plainValues(leaf, bytes, count);
  if (encoding === 'PLAIN_DICTIONARY' || encoding === 'RLE_DICTIONARY') return lookedUp(leaf, bytes, count, dictionary);
  if (encoding === 'BYTE_STREAM_SPLIT' && physical !== 'BYTE_ARRAY')
    return plainValues(
      leaf,
      interleaved(leading(bytes, count * (wordsIn(leaf) * 4 || leaf.fixedLength)), count),
      count,
    );
  if (encoding === 'RLE' && physical === 'BOOLEAN') {
    const flags = new Int32Array(count);
    readRleBitPackedHybrid(reader, 1, flags);
    return flags.map((flag) => flag & 1);
  }
  if (encoding === 'DELTA_BINARY_PACKED' && physical === 'INT32') return deltas(reader, new Int32Array(count));
  if (encoding === 'DELTA_BINARY_PACKED' && physical === 'INT64')
    return new Int32Array(deltas(reader, new BigInt64Array(count)).buffer);
  if (encoding === 'DELTA_BYTE_ARRAY' && wordsIn(leaf) === 0) return prefixCompressed(bytes, count);
  if (encoding === 'DELTA_LENGTH_BYTE_ARRAY' && physical === 'BYTE_ARRAY') {
    const lengths = deltas(reader, new Int32Array(count));
    return endToEnd(bytes.subarray(reader.offset), lengths);
  }
  throw unsupported(`the Parquet encoding ${encoding} for ${physical}`);
}

/** How many of the levels from `start` to `end` have a value. */
export function countDefined(
  definitions: Uint8Array | null,
  { maxDefinition }: Leaf,
  start: number,
  end: number,
): number {
  if (!definitions) return end - start;
  let count = 0;
  for (let at = start; at < end; at++) count += +(definitions[at] === maxDefinition);
  return count;
}

export function decodeDictionary(leaf: Leaf, codec: CompressionCodec, header: PageHeader, bytes: Buffer): Values {
  const count = header.dictionary_page_header?.num_values ?? 0;
  checkDecodedSize('a dictionary', count * 8);
  return plainValues(leaf, decompressed(bytes, header.uncompressed_page_size, codec), count);
}

/** In version 1 the levels are compressed with the values and start with their lengths. In version 2 the header has those. */
export function decodePage(
  leaf: Leaf,
  codec: CompressionCodec,
  header: PageHeader,
  bytes: Buffer,
  dictionary?: Values,
): Page {
  const { data_page_header: first, data_page_header_v2: second, uncompressed_page_size: size } = header;
  const either = first ?? second;
  if (!either) throw new TypeError('a page has no header');
  const count = either.num_values;
  checkDecodedSize('a page', count * 8);
  const page = second ? bytes : decompressed(bytes, size, codec);
  const reader = readerOf(page);
  const levels = (greatest: number, encoding: Encoding | undefined, length: number | undefined) => {
    if (greatest === 0) {
      reader.offset += length ?? 0;
      return null;
    }
    if (encoding === 'BIT_PACKED') throw unsupported('the Parquet encoding BIT_PACKED');
    const result = new Uint8Array(count);
    readRleBitPackedHybrid(reader, 32 - Math.clz32(greatest), result, length);
    for (let at = 0; at < count; at++) if (result[at] > greatest) throw new RangeError('a level is out of range');
    return result;
  };
  const repetitions = levels(
    leaf.maxRepetition,
    first?.repetition_level_encoding,
    second?.repetition_levels_byte_length,
  );
  const definitions = levels(
    leaf.maxDefinition,
    first?.definition_level_encoding,
    second?.definition_levels_byte_length,
  );
  const rest = page.subarray(reader.offset);
  const data = second?.is_compressed ? decompressed(rest, size - reader.offset, codec) : rest;
  const values = decodeValues(leaf, either.encoding, data, countDefined(definitions, leaf, 0, count), dictionary);
  return { count, repetitions, definitions, values };
}

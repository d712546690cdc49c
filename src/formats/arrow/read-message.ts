import { CompressionType } from '@uwdata/flechette';
import { decodeDictionaryBatch } from '@uwdata/flechette/src/decode/dictionary-batch.js';
import { decodeRecordBatch } from '@uwdata/flechette/src/decode/record-batch.js';
import { decodeSchema } from '@uwdata/flechette/src/decode/schema.js';
import { readInt16, readInt64, readObject, readOffset, readUint8 } from '@uwdata/flechette/src/util/read.js';
import { decompressZstd } from 'hyparquet-compressors';
import { decompressFrame } from 'lz4js';
import { asBuffer } from '../../vector/text-entries.js';
import type { StagedBytes } from '../staged/staged-bytes.js';
import { checkDecodedSize, checkMetadataSize } from '../staged/staged-format.js';

export type Schema = ReturnType<typeof decodeSchema>;
type RecordBatch = ReturnType<typeof decodeRecordBatch>;

/** The arrays of a record batch or a dictionary, whose buffers are still in the file. */
export interface Body {
  readonly header: RecordBatch;
  readonly start: number;
  readonly end: number;
}

export type Message = { readonly end: number } & (
  | { readonly kind: 'end' }
  | { readonly kind: 'schema'; readonly schema: Schema }
  | { readonly kind: 'records'; readonly body: Body }
  | { readonly kind: 'dictionary'; readonly body: Body; readonly id: number; readonly isDelta: boolean }
);

/** Small batches are read together with their neighbours. */
const READ_AHEAD = 128 * 1024;

/** Reads a table of Arrow's metadata. The library would believe any length that a damaged vector declares. */
export function readTable(metadata: Buffer) {
  const bounded = new Proxy(metadata, {
    get(bytes, key) {
      if (key === 'subarray') return (start: number, end: number) => bytes.subarray(start, end);
      return (Reflect.get(bytes, key) as unknown) ?? bytes.readUint8(metadata.length);
    },
  });
  return { bytes: bounded, get: readObject(bounded, 0) };
}

export async function readMessage(file: StagedBytes, offset: number): Promise<Message> {
  const word = async (at: number) => (await file.read(at, 4, READ_AHEAD)).readInt32LE(0);
  // Before Arrow 0.15 no marker came before the length.
  const at = (await word(offset)) === -1 ? offset + 4 : offset;
  const length = await word(at);
  if (length === 0) return { kind: 'end', end: at + 4 };
  if (at + length < file.size) checkMetadataSize(length);
  const { bytes, get } = readTable(await file.read(at + 4, length, READ_AHEAD));
  const version = get(4, readInt16, 0) as Parameters<typeof decodeSchema>[2];
  const content = get(8, readOffset, 0);
  const start = at + 4 + length;
  const end = start + get(10, readInt64, 0);
  if (end < start) throw new RangeError('a length is negative');
  await file.read(end, 0);
  switch (get(6, readUint8, 0)) {
    case 1:
      return { kind: 'schema', end, schema: decodeSchema(bytes, content, version) };
    case 2: {
      const { id, isDelta, data: header } = decodeDictionaryBatch(bytes, content, version);
      return { kind: 'dictionary', end, id, isDelta, body: { header, start, end } };
    }
    case 3:
      return { kind: 'records', end, body: { header: decodeRecordBatch(bytes, content, version), start, end } };
    default:
      throw new TypeError('a message is of an unknown kind');
  }
}

export interface BodyBuffer {
  readonly length: number;
  read(start: number, end: number): Promise<Buffer>;
}

function bufferOf(length: number, read: BodyBuffer['read']): BodyBuffer {
  return {
    length,
    read(start, end) {
      if (start === end) return Promise.resolve(Buffer.alloc(0));
      if (!(start >= 0 && start < end && end <= length)) throw new RangeError('a buffer is too short');
      return read(start, end);
    },
  };
}

function decompressed(bytes: Buffer, codec: number, count: (length: number) => void): Buffer {
  if (bytes.length === 0) return bytes;
  const length = Number(bytes.readBigInt64LE(0));
  count(Math.max(length, bytes.length));
  if (length === -1) return bytes.subarray(8);
  const output = new Uint8Array(length);
  if (codec === CompressionType.ZSTD) return asBuffer(decompressZstd(bytes.subarray(8), output));
  if (decompressFrame(bytes.subarray(8), output) !== length) throw new RangeError('a buffer has the wrong length');
  return asBuffer(output);
}

/** A compressed body is held whole. Any other is read from the file as its ranges are needed. */
export async function openBuffers(file: StagedBytes, { header, start, end }: Body): Promise<BodyBuffer[]> {
  const { regions, compression } = header;
  const buffers: BodyBuffer[] = [];
  let size = 0;
  const count = (length: number) => checkDecodedSize('a compressed record batch', (size += length));
  for (const { offset, length } of regions) {
    if (offset < 0 || start + offset + length > end) throw new RangeError('a buffer lies outside its batch');
    const read = (from: number, to: number) => file.read(start + offset + from, to - from);
    if (compression) {
      checkDecodedSize('a compressed record batch', size + length);
      const bytes = decompressed(await read(0, length), compression.codec, count);
      buffers.push(bufferOf(bytes.length, (from, to) => Promise.resolve(bytes.subarray(from, to))));
    } else {
      buffers.push(bufferOf(length, read));
    }
  }
  return buffers;
}

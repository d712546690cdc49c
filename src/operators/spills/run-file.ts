import { crc32 } from 'node:zlib';
import { type Batch, batchOf, gatherBatch, leadingRows, pickColumns, sliceBatch } from '../../vector/batch.js';
import { decodeBatch, type EncodedBatch, prepareBatch } from '../../vector/batch-codec.js';
import { intColumn } from '../../vector/column.js';
import { viewOf } from '../../vector/text-entries.js';
import { toFences } from './fences.js';
import { spillLost, type Spills } from './spills.js';

// Every spill is a run: sorted rows in blocks, behind a directory that has each block's first key, its fence.
//
//   checksum of the rest of the header, header length, tag, zero (four int32); the directory (a batch); the blocks

const PREFIX_BYTES = 16;
const FIRST_READ_BYTES = 32 * 1024;

/** The directory's columns before the fence's. */
export const DIRECTORY = { offset: 0, length: 1, checksum: 2, rows: 3, fence: 4 } as const;

export interface RunHeader {
  readonly name: string;
  /** A number that the writer left for readers. */
  readonly tag: number;
  /** One row for each block. */
  readonly directory: Batch;
}

export function encodeRun(rows: Batch, keyColumns: readonly number[], blockBytes: number, tag: number): Uint8Array {
  const blocks: EncodedBatch[] = [];
  const starts = [0];
  // Each block's length is guessed from the one before, and cut down if its rows turn out much larger.
  for (let start = 0, guess = 16; start < rows.length;) {
    let block = sliceBatch(rows, start, start + guess);
    let encoded = prepareBatch(block);
    if (encoded.byteLength > blockBytes * 2 || encoded.byteLength < blockBytes / 2) {
      const wanted = Math.ceil((block.length * blockBytes) / encoded.byteLength);
      encoded = prepareBatch((block = leadingRows(sliceBatch(rows, start, start + wanted), blockBytes).rows));
    }
    blocks.push(encoded);
    starts.push((start += block.length));
    guess = Math.ceil((block.length * blockBytes) / encoded.byteLength);
  }

  const [offsets, lengths, checksums, counts] = Array.from(
    { length: DIRECTORY.fence },
    () => new Int32Array(blocks.length),
  );
  const fences = toFences(gatherBatch(pickColumns(rows, keyColumns), Int32Array.from(starts.slice(0, -1))));
  const columns = [offsets, lengths, checksums, counts].map((values) => intColumn(values));
  const directory = prepareBatch(batchOf([...columns, ...fences.columns], blocks.length));
  const headerLength = PREFIX_BYTES + directory.byteLength;
  const file = new Uint8Array(blocks.reduce((bytes, block) => bytes + block.byteLength, headerLength));
  let offset = headerLength;
  blocks.forEach((block, at) => {
    const bytes = file.subarray(offset, offset + block.byteLength);
    block.write(bytes);
    [offsets[at], lengths[at], checksums[at], counts[at]] = [
      offset,
      bytes.length,
      crc32(bytes),
      starts[at + 1] - starts[at],
    ];
    offset += bytes.length;
  });
  directory.write(file.subarray(PREFIX_BYTES));
  const view = viewOf(file);
  view.setUint32(4, headerLength, true);
  view.setUint32(8, tag, true);
  view.setUint32(0, crc32(file.subarray(4, headerLength)), true);
  return file;
}

export async function readRunHeader(spills: Spills, name: string): Promise<RunHeader> {
  let bytes = await spills.read(name, { offset: 0, length: FIRST_READ_BYTES });
  if (!bytes || bytes.length < PREFIX_BYTES) throw spillLost();
  const prefix = viewOf(bytes);
  const length = prefix.getUint32(4, true);
  if (length > bytes.length) bytes = await spills.read(name, { offset: 0, length });
  if (!bytes || length < PREFIX_BYTES || crc32(bytes.subarray(4, length)) !== prefix.getUint32(0, true))
    throw spillLost();
  return { name, tag: prefix.getUint32(8, true), directory: decodeBatch(bytes.slice(PREFIX_BYTES, length)) };
}

import { RowBuffer } from '../operators/sinks/sink.js';
import { type Batch, sliceBatch } from '../vector/batch.js';
import { SEGMENT_BYTES } from './environment.js';

/** Gathers batches into ones that each fill a segment. */
export async function* segmentSized(batches: AsyncIterable<Batch>, segmentRows: number): AsyncGenerator<Batch> {
  const buffer = new RowBuffer(SEGMENT_BYTES, (rows) => rows);
  let buffered = 0;
  for await (const rows of batches) {
    for (let start = 0; start < rows.length;) {
      const taken = buffer.add(sliceBatch(rows, start, start + segmentRows - buffered));
      start += taken;
      buffered += taken;
      if (buffered < segmentRows && !buffer.isFull) continue;
      buffered = 0;
      yield buffer.finish();
    }
  }
  if (buffered > 0) yield buffer.finish();
}

import { DogearError, quoted } from '../../types/errors.js';
import { fileError, type ReadOptions } from '../incoming-file.js';
import { SAMPLE_RECORDS } from './header.js';
import { endsLine } from './records.js';

const BYTE_ORDER_MARK = Buffer.from('\ufeff');
const HEAD_BYTES = 2 ** 20;

async function* decoded(bytes: AsyncIterable<Uint8Array>, encoding: string): AsyncGenerator<Uint8Array> {
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    for await (const more of bytes) yield Buffer.from(decoder.decode(more, { stream: true }));
    yield Buffer.from(decoder.decode());
  } catch (error) {
    const { code } = error as { code?: string };
    if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA')
      throw fileError(`the file is not in the encoding ${quoted(encoding)}`);
    if (code === 'ERR_ENCODING_NOT_SUPPORTED')
      throw new DogearError('bad_request', `there is no encoding ${quoted(encoding)}`);
    throw error;
  }
}

export interface FileStart {
  /** The first lines in UTF-8, however the upload was cut up. */
  readonly head: Buffer;
  readonly isWhole: boolean;
  /** The file from a place in the head on. */
  from(offset: number): AsyncIterable<Uint8Array>;
  close(): Promise<unknown>;
}

/** Reads enough of a file to find its header. */
export async function readStart(bytes: AsyncIterable<Uint8Array>, options: ReadOptions): Promise<FileStart> {
  const source = (options.encoding ? decoded(bytes, options.encoding) : bytes)[Symbol.asyncIterator]();
  const wanted = (options.header_row ?? 0) + SAMPLE_RECORDS * 2;
  let [all, end, lines, isEnd] = [Buffer.alloc(0), 0, 0, false];
  while (!isEnd && lines < wanted && end < HEAD_BYTES) {
    const next = await source.next();
    if (next.done) isEnd = true;
    else all = Buffer.concat([all, next.value]);
    // The last two bytes may be the start of a line's end.
    const limit = Math.min(isEnd ? all.length : all.length - 2, HEAD_BYTES);
    for (; end < limit && lines < wanted; end++) if (endsLine(all, end)) lines++;
  }
  const start = all.subarray(0, 3).equals(BYTE_ORDER_MARK) ? 3 : 0;
  return {
    head: all.subarray(start, end),
    isWhole: isEnd && end === all.length,
    async *from(offset) {
      yield all.subarray(start + offset);
      if (!isEnd) yield* { [Symbol.asyncIterator]: () => source };
    },
    close: async () => source.return?.(),
  };
}

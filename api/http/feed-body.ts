import { LRUCache } from 'lru-cache';
import type { FeedReader, ItemConsumer } from '../../src/feeds/feed-reader.js';
import type { FeedPosition } from '../../src/feeds/position.js';
import { ByteSink } from '../../src/formats/byte-sink.js';
import { type FormatOptions, jsonPunctuation } from '../../src/formats/result-format.js';
import { RowEncoder } from '../../src/formats/row-encoder.js';
import type { ResultColumn } from '../../src/plan/logical.js';
import { LIMITS } from '../../src/types/limits.js';
import { type Batch, batchOf } from '../../src/vector/batch.js';
import { floatColumn } from '../../src/vector/column.js';
import { FEED_PAGE_BYTES, type Ticket } from './admission.js';

type Spelling = Pick<FormatOptions, 'shape' | 'bigints'>;

const encoders = new LRUCache<string, RowEncoder>({ max: 500 });

/** The snapshot is passed as a double, so that it stays a number whatever `bigints` says. */
function itemEncoder(columns: readonly ResultColumn[], { shape, bigints }: Spelling, end: string): RowEncoder {
  const key = JSON.stringify([columns, shape, bigints, end]);
  let encoder = encoders.get(key);
  if (encoder) return encoder;
  const [first, ...others] = jsonPunctuation(columns, shape, `}${end}`);
  encoder = new RowEncoder(['double precision', 'integer', ...columns.map(({ type }) => type)], {
    values: 'json',
    bigintsAsStrings: bigints === 'string',
    punctuation: ['{"snapshot":', ',"diff":', `,"row":${first}`, ...others],
  });
  encoders.set(key, encoder);
  return encoder;
}

/** The items of one page as JSON, each followed by `end`. It has no buffer while its reader waits. */
export class FeedBody implements ItemConsumer {
  private sink: ByteSink | undefined;

  constructor(
    protected readonly reader: FeedReader,
    private readonly spelling: Spelling,
    private readonly ticket: Ticket,
    private readonly end = ',',
    private readonly mostBytes: number = LIMITS.pageBytes,
  ) {}

  /** One commit can wake every reader at once. Their pages get short before other requests are crowded out. */
  private get stopAt(): number {
    return this.ticket.isRoomScarce ? FEED_PAGE_BYTES : this.mostBytes;
  }

  get isFull(): boolean {
    return (this.sink?.length ?? 0) >= this.stopAt;
  }

  get contents(): Buffer {
    return this.sink?.contents() ?? Buffer.alloc(0);
  }

  write({ columns, length }: Batch, { commit }: FeedPosition): number {
    const snapshots = floatColumn(new Float64Array(length).fill(commit));
    const items = batchOf([snapshots, ...columns.slice(-1), ...columns.slice(0, -1)], length);
    const sink = (this.sink ??= new ByteSink(Buffer.allocUnsafe(1024)));
    const taken = itemEncoder(this.reader.feed.columns, this.spelling, this.end).write(items, sink, this.stopAt);
    this.ticket.holdPage(sink.length);
    return taken;
  }
}

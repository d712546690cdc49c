import type { ResultColumn } from '../../plan/logical.js';
import { packBits } from '../../storage/arrow-buffers.js';
import { padded } from '../../vector/batch-codec.js';
import type { Batch } from '../../vector/batch.js';
import type { TextColumn } from '../../vector/column.js';
import { asBuffer, TextBuilder } from '../../vector/text-entries.js';
import { FixedValues, type Width } from '../columnar/fixed-values.js';
import { ListValues } from '../columnar/list-values.js';
import { RowCollector } from '../columnar/row-collector.js';
import { elementColumn, requireColumns, type ValueType, valueType } from '../columnar/value-type.js';
import { batchMetadata } from './messages.js';

const WIDTHS: Readonly<Partial<Record<ValueType['kind'], Width>>> = {
  boolean: 1,
  smallint: 2,
  integer: 4,
  date: 4,
  real: 4,
  bigint: 8,
  'double precision': 8,
  time: 8,
  timestamp: 8,
  timestamptz: 8,
  decimal: 16,
};

class TextValues {
  readonly width = 4;
  readonly builder = new TextBuilder();
  count = 0;

  append({ entries, values }: TextColumn): void {
    this.builder.pushEntries(entries, values);
    this.count += values.length;
  }
}

/** One buffer of a record batch's body. `write` gets zeroed bytes that start on a multiple of 8. */
interface BodyBuffer {
  readonly length: number;
  write(target: Uint8Array): void;
}

function copied(bytes: Uint8Array): BodyBuffer {
  return { length: bytes.length, write: (target) => target.set(bytes) };
}

/** Moves `count` values from the start of `bytes` to their rows, and leaves zeros under the NULLs. */
function spread(bytes: Uint8Array, width: Width, count: number, nulls: Uint8Array): void {
  const units = width < 4 ? bytes : new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  const size = width / units.BYTES_PER_ELEMENT;
  for (let row = nulls.length - 1, from = count * size, to = units.length; from < to; row--) {
    for (let unit = 0; unit < size; unit++) units[--to] = nulls[row] ? 0 : units[--from];
  }
}

function fixedBuffer(values: FixedValues, rows: number, nulls: Uint8Array | null): BodyBuffer {
  const write = (target: Uint8Array) => {
    values.copyTo(target);
    if (nulls) spread(target, values.width, values.count, nulls);
  };
  if (values.width > 1) return { length: rows * values.width, write };
  const flags = new Uint8Array(rows);
  write(flags);
  return copied(packBits(flags, 1));
}

function textBuffers({ builder }: TextValues, nulls: Uint8Array | null): BodyBuffer[] {
  const { bytes, offsets } = builder.entries();
  if (!nulls) return [copied(asBuffer(offsets)), copied(bytes)];
  const ends = new Int32Array(nulls.length + 1);
  for (let row = 0, entry = 0; row < nulls.length; row++) ends[row + 1] = offsets[(entry += 1 - nulls[row])];
  return [copied(asBuffer(ends)), copied(bytes)];
}

type Values = FixedValues | TextValues | ListValues<FixedValues | TextValues>;

function plainValues(column: ResultColumn): FixedValues | TextValues {
  const width = WIDTHS[valueType(column).kind];
  return width ? new FixedValues(column, width) : new TextValues();
}

/** One array of a record batch. */
interface Node {
  readonly length: number;
  readonly nullCount: number;
  readonly buffers: readonly BodyBuffer[];
}

/** A column's node, and for a list that of its elements after it. */
function nodesOf(values: Values, rows: number, nulls: Uint8Array | null): Node[] {
  const validity = copied(nulls ? packBits(nulls, 0) : new Uint8Array(0));
  const node = (...buffers: BodyBuffer[]) => ({
    length: rows,
    nullCount: rows - values.count,
    buffers: [validity, ...buffers],
  });
  if (values instanceof TextValues) return [node(...textBuffers(values, nulls))];
  if (values instanceof FixedValues) return [node(fixedBuffer(values, rows, nulls))];
  const { lengths, elements } = values;
  const ends = new Int32Array(rows + 1);
  for (let row = 0, list = 0; row < rows; row++) ends[row + 1] = ends[row] + (nulls?.[row] ? 0 : lengths[list++]);
  return [node(copied(asBuffer(ends))), ...nodesOf(values.values, elements.rows, elements.nulls(0))];
}

/** Collects rows, and writes them as one record batch message. */
export class RecordBatchWriter {
  private readonly values: Values[];
  private readonly collector: RowCollector;

  constructor(columns: readonly ResultColumn[], maxBytes: number) {
    requireColumns(columns, 'Arrow');
    this.values = columns.map((column) => {
      const element = elementColumn(column);
      return element ? new ListValues(element, plainValues(element)) : plainValues(column);
    });
    this.collector = new RowCollector(columns, this.values, maxBytes);
  }

  add(batch: Batch): number {
    return this.collector.add(batch);
  }

  /** About the size of the rows so far. */
  get bytes(): number {
    return this.collector.bytes;
  }

  get isFull(): boolean {
    return this.collector.isFull;
  }

  /** Writes into the zeroed bytes that `allocate` gives, which start on a multiple of 8. */
  write(allocate: (length: number) => Uint8Array): { bytes: Uint8Array; metadataLength: number } {
    const { rows } = this.collector;
    const nodes = this.values.flatMap((values, position) => nodesOf(values, rows, this.collector.nulls(position)));
    const buffers = nodes.flatMap((node) => node.buffers);
    let bodyLength = 0;
    const regions = buffers.map(({ length }) => ({ offset: (bodyLength += padded(length)) - padded(length), length }));
    const metadata = batchMetadata({ nodes, regions, variadic: [] }, bodyLength);

    const bytes = allocate(metadata.length + bodyLength);
    bytes.set(metadata);
    const body = bytes.subarray(metadata.length);
    regions.forEach(({ offset, length }, at) => buffers[at].write(body.subarray(offset, offset + length)));
    return { bytes, metadataLength: metadata.length };
  }
}

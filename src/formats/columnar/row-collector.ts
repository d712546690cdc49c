import type { ResultColumn } from '../../plan/logical.js';
import { type Batch, batchOf, gatherColumn, sliceBatch } from '../../vector/batch.js';
import { withRoom } from '../../vector/column-builder.js';
import type { Column, TextColumn } from '../../vector/column.js';
import { scratchInts } from '../../vector/scratch.js';
import { totalLength } from '../../vector/text-entries.js';
import { decodedBytes } from './binary-values.js';
import { numericText } from './numeric-text.js';
import { valueType } from './value-type.js';

/** Takes the values of one column that are not NULL. */
export interface ValueCollector {
  /** The bytes of a value, besides any text. */
  readonly width: number;
  append(values: Column): void;
}

const presentScratch = scratchInts();

function withoutNulls(column: Column, nulls: Uint8Array): Column {
  const rows = presentScratch(nulls.length);
  let count = 0;
  for (let row = 0; row < nulls.length; row++) {
    rows[count] = row;
    count += 1 - nulls[row];
  }
  return gatherColumn({ ...column, nulls: null }, rows.subarray(0, count));
}

function textLength({ entries: { offsets }, values, nulls }: TextColumn, row: number): number {
  return nulls?.[row] ? 0 : offsets[values[row] + 1] - offsets[values[row]];
}

/**
 * Splits rows into each column's NULL flags and its other values, so that what lies under a NULL is never written.
 * It is full after the row that reaches `maxBytes`, wherever batches end and whatever their forms.
 */
export class RowCollector {
  rows = 0;
  bytes = 0;
  private readonly rowBytes: number;
  private readonly flags: (Uint8Array | null)[];
  /** The positions of numerics that are written as text. */
  private readonly spelled: number[];

  constructor(
    private readonly columns: readonly ResultColumn[],
    private readonly collectors: readonly ValueCollector[],
    private readonly maxBytes: number,
  ) {
    this.rowBytes = collectors.reduce((bytes, { width }) => bytes + width, Math.ceil(columns.length / 8));
    this.flags = columns.map(() => null);
    this.spelled = columns.flatMap((column, position) =>
      column.type === 'numeric' && valueType(column).kind === 'text' ? [position] : [],
    );
  }

  get isFull(): boolean {
    return this.rows > 0 && this.bytes >= this.maxBytes;
  }

  /** Returns how many of the batch's leading rows it took: at least one. */
  add(batch: Batch): number {
    const { columns, length } = this.admit(this.withNumericText(batch));
    columns.forEach((column, position) => {
      const { nulls } = column;
      if (!nulls?.includes(1)) return this.append(position, { ...column, nulls: null });
      const flags = (this.flags[position] = withRoom(this.flags[position] ?? new Uint8Array(0), this.rows + length));
      flags.set(nulls, this.rows);
      this.append(position, withoutNulls(column, nulls));
    });
    this.rows += length;
    return length;
  }

  /** 1 for each NULL of a column, or null if it has none. */
  nulls(position: number): Uint8Array | null {
    const flags = this.flags[position];
    return flags && withRoom(flags, this.rows).subarray(0, this.rows);
  }

  private append(position: number, values: Column): void {
    const isBinary = this.columns[position].type === 'bytea';
    this.collectors[position].append(isBinary ? decodedBytes(values as TextColumn) : values);
  }

  /** A numeric can have over 100,000 digits, so this may give only the leading rows. */
  private withNumericText(batch: Batch): Batch {
    const columns = [...batch.columns];
    let { length } = batch;
    for (const position of this.spelled) {
      const [numbers] = sliceBatch(batchOf([columns[position]], batch.length), 0, length).columns;
      columns[position] = numericText(numbers, Math.max(1, this.maxBytes / this.spelled.length));
      length = columns[position].values.length;
    }
    return sliceBatch(batchOf(columns, batch.length), 0, length);
  }

  /** The leading rows for which there is room, whose size is then counted. */
  private admit(batch: Batch): Batch {
    const texts = batch.columns.filter((column) => column.form === 'text');
    let bytes = this.bytes + batch.length * this.rowBytes;
    for (const text of texts) {
      if (!text.nulls) bytes += totalLength(text.entries, text.values);
      else for (let row = 0; row < batch.length; row++) bytes += textLength(text, row);
    }
    if (bytes <= this.maxBytes) {
      this.bytes = bytes;
      return batch;
    }
    let rows = 0;
    do {
      this.bytes += this.rowBytes;
      for (const text of texts) this.bytes += textLength(text, rows);
    } while (++rows < batch.length && this.bytes < this.maxBytes);
    return sliceBatch(batch, 0, rows);
  }
}

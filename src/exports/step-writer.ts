import type { PartWriter } from '../formats/file-format.js';
import { limitError } from '../types/errors.js';
import { LIMITS } from '../types/limits.js';
import { type TypeName, TYPES } from '../types/sql-type.js';
import { type Batch, batchOf, sliceBatch } from '../vector/batch.js';
import { type Column, valueAt } from '../vector/column.js';
import { countLeading } from '../vector/search.js';
import { FILE_FORMATS } from './file-formats.js';
import type { ExportDefinition } from './records.js';

/** One part before compression. */
export interface PlainPart extends ReturnType<PartWriter['finish']> {
  readonly value?: string | null;
  readonly rows: number;
}

export function checkFileCount(count: number): void {
  if (count <= LIMITS.exportFiles) return;
  throw limitError('program_limit_exceeded', `an export may have at most ${LIMITS.exportFiles} files`, {
    hint: 'Split it by a column with fewer values, such as the month of a date.',
  });
}

function checkValue(value: string | null | undefined): void {
  if (!value || Buffer.byteLength(value) <= LIMITS.exportValueBytes) return;
  throw limitError(
    'program_limit_exceeded',
    `a value that an export is split by may have at most ${LIMITS.exportValueBytes} bytes`,
  );
}

/** The first value of a column in which equal ones lie together, and how many rows have it. */
function leadingRun(column: Column, type: TypeName): { value: string | null; length: number } {
  const textAt = (row: number) => {
    const value = valueAt(column, row);
    return value === null ? null : TYPES[type].format(value);
  };
  const value = textAt(0);
  return { value, length: countLeading(column.values.length, (row) => textAt(row) === value) };
}

/** Encodes the rows of one step: as one part, or with a last column of `splitType` as one for each of its values. */
export class StepWriter {
  private readonly parts: PlainPart[] = [];
  private open: { readonly writer: PartWriter; readonly value?: string | null; rows: number } | undefined;
  /** Of the finished parts. */
  private bytes = 0;

  constructor(
    private readonly file: Pick<ExportDefinition, 'columns' | 'format'>,
    private readonly splitType: TypeName | undefined,
    private readonly maxBytes: number,
    private readonly room: Buffer,
  ) {}

  get isFull(): boolean {
    return this.open?.writer.isFull ?? false;
  }

  /** Returns how many of the batch's leading rows it took. */
  add(batch: Batch): number {
    if (!this.splitType) return this.write(batch);
    const width = this.file.columns.length;
    let taken = 0;
    do {
      const rest = sliceBatch(batch, taken);
      const { value, length } = leadingRun(rest.columns[width], this.splitType);
      taken += this.write(sliceBatch(batchOf(rest.columns.slice(0, width), rest.length), 0, length), value);
    } while (taken < batch.length && !this.isFull);
    return taken;
  }

  finish(): readonly PlainPart[] {
    this.close();
    return this.parts;
  }

  private write(rows: Batch, value?: string | null): number {
    if (this.open?.value !== value) this.close();
    if (!this.open) {
      checkValue(value);
      checkFileCount(this.parts.length + 1);
      const { columns, format } = this.file;
      const left = Math.max(1, this.maxBytes - this.bytes);
      this.open = {
        writer: FILE_FORMATS[format].createPart(columns, left, this.room.subarray(this.bytes)),
        value,
        rows: 0,
      };
    }
    const taken = this.open.writer.add(rows);
    this.open.rows += taken;
    return taken;
  }

  private close(): void {
    if (!this.open) return;
    const { writer, ...part } = this.open;
    const written = writer.finish();
    this.parts.push({ ...part, ...written });
    this.bytes += written.bytes.length;
    this.open = undefined;
  }
}

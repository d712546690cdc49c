import { CsvReader, fileError } from '../formats/csv-reader.js';
import { TypeInference } from '../formats/infer-type.js';
import { Turn } from '../operators/step.js';
import { type BlobStore, type CheckedRange, checkedRange, readChecked } from '../storage/blob-store.js';
import { damaged } from '../storage/records.js';
import { limitError, quoted } from '../types/errors.js';
import { LIMITS } from '../types/limits.js';
import { type Batch, batchOf } from '../vector/batch.js';
import { decodeBatch, encodeBatch } from '../vector/batch-codec.js';
import { floatColumn, nullsOrNone, type TextColumn, textColumn } from '../vector/column.js';
import { withRoom } from '../vector/column-builder.js';
import { TextBuilder } from '../vector/text-entries.js';
import { SEGMENT_BYTES } from './environment.js';

/** One segment's cells as text, and the line of each row. */
export interface Piece {
  readonly cells: readonly TextColumn[];
  readonly lines: Float64Array;
}

class PieceBuilder {
  rows = 0;
  bytes = 0;
  private readonly texts: TextBuilder[];
  private readonly nulls: Uint8Array[];
  private lines = new Float64Array(1024);

  constructor(width: number) {
    this.texts = Array.from({ length: width }, () => new TextBuilder(1024));
    this.nulls = this.texts.map(() => new Uint8Array(0));
  }

  add(cells: readonly (string | null)[], line: number): void {
    for (let column = 0; column < cells.length; column++) {
      const cell = cells[column];
      this.texts[column].pushString(cell ?? '');
      this.bytes += (cell?.length ?? 0) + 8;
      if (cell === null) (this.nulls[column] = withRoom(this.nulls[column], this.rows + 1))[this.rows] = 1;
    }
    (this.lines = withRoom(this.lines, this.rows + 1))[this.rows++] = line;
  }

  finish(): Batch {
    const { rows } = this;
    const cells = this.texts.map((text, at) =>
      textColumn(text.entries(), nullsOrNone(withRoom(this.nulls[at], rows).subarray(0, rows))),
    );
    return batchOf([...cells, floatColumn(this.lines.subarray(0, rows))], rows);
  }
}

function toPiece({ columns }: Batch): Piece {
  return { cells: columns.slice(0, -1) as TextColumn[], lines: columns[columns.length - 1].values as Float64Array };
}

function headerNames(cells: readonly (string | null)[], line: number): string[] {
  if (cells.length > LIMITS.columns)
    throw limitError('too_many_columns', `a file may have at most ${LIMITS.columns} columns`, { line });
  const names = cells.map((cell, at) => cell?.trim() || `column${at + 1}`);
  names.forEach((name, at) => {
    if (names.indexOf(name) !== at) throw fileError(`the header has ${quoted(name)} twice`, line, at + 1);
    if (Buffer.byteLength(name) > LIMITS.nameBytes) {
      throw fileError(`the name ${quoted(name)} is longer than ${LIMITS.nameBytes} bytes`, line, at + 1);
    }
  });
  return names;
}

/**
 * A CSV file, split into cells and kept in the blob store until it is loaded. A column's type is known only after its
 * last cell, and a load that loses a race must start again, so the cells are read twice.
 */
export class StagedFile {
  names: readonly string[] = [];
  headerLine = 0;
  inferences: readonly TypeInference[] = [];
  private readonly written: CheckedRange[] = [];
  /** Finished pieces that are not yet written. The last piece of the file stays here. */
  private readonly held: Batch[] = [];
  private builder = new PieceBuilder(0);

  constructor(
    private readonly blobs: BlobStore,
    private readonly segmentRows: number,
    private readonly folder: string,
  ) {}

  async read(source: AsyncIterable<Uint8Array>): Promise<void> {
    const reader = new CsvReader((cells, line) => this.addRecord(cells, line));
    const turn = new Turn();
    for await (const bytes of source) {
      reader.push(bytes);
      for (const piece of this.held.splice(0)) {
        const encoded = encodeBatch(piece);
        this.written.push(checkedRange(encoded, 0, encoded.length));
        await this.blobs.put(`${this.folder}/${this.written.length - 1}`, encoded, 'scratch');
      }
      if (turn.isOver) await turn.pass();
    }
    reader.end();
    if (this.headerLine === 0) throw fileError('the file is empty; it needs a header line', 1, 1);
    if (this.builder.rows > 0) this.finishPiece();
  }

  private addRecord(cells: (string | null)[], line: number): void {
    const width = this.names.length;
    // Blank lines are passed over, except in a file of one column, where they are values.
    if (cells.length === 1 && width !== 1 && /^\s+$/.test(cells[0] ?? ' ')) return;
    // Excel's `sep=;` line, which has told the reader the delimiter.
    if (line === 1 && cells.length === 2 && cells[0] === 'sep=' && cells[1] === null) return;
    if (width === 0) return this.addHeader(cells, line);
    if (cells.length !== width) {
      const message = `the record has ${cells.length} ${cells.length === 1 ? 'cell' : 'cells'}, but the header has ${width}`;
      throw fileError(message, line, Math.min(cells.length, width) + 1);
    }
    this.builder.add(cells, line);
    if (this.builder.rows >= this.segmentRows || this.builder.bytes >= SEGMENT_BYTES) this.finishPiece();
  }

  private addHeader(cells: (string | null)[], line: number): void {
    this.names = headerNames(cells, line);
    this.headerLine = line;
    this.inferences = cells.map(() => new TypeInference());
    this.builder = new PieceBuilder(cells.length);
  }

  private finishPiece(): void {
    const piece = this.builder.finish();
    toPiece(piece).cells.forEach((cells, at) => this.inferences[at].observe(cells));
    this.held.push(piece);
    this.builder = new PieceBuilder(this.names.length);
  }

  async *pieces(): AsyncGenerator<Piece> {
    for (const [number, range] of this.written.entries()) {
      const key = `${this.folder}/${number}`;
      const parts = await readChecked((wanted) => this.blobs.get(key, wanted), [range]);
      if (!parts) throw damaged(key);
      yield toPiece(decodeBatch(parts[0]));
    }
    yield* this.held.map(toPiece);
  }
}

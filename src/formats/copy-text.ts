import type { BlobStore } from '../storage/blob-store.js';
import { moreDimensions, otherBounds } from '../types/array.js';
import { DogearError, quoted } from '../types/errors.js';
import { type SqlType, TYPES } from '../types/sql-type.js';
import { Arena } from '../vector/arena.js';
import { batchOf } from '../vector/batch.js';
import { type Column, nullsOrNone, rowNumbers, type TextColumn, textColumn } from '../vector/column.js';
import { asBuffer, TextBuilder, TextEntries } from '../vector/text-entries.js';
import { convertCells } from './convert-cells.js';
import type { FileRows, Piece } from './incoming-file.js';

/** Whole rows as PostgreSQL's COPY writes them in its text format. Reading overwrites the bytes. */
export interface CopyTextPiece extends Piece {
  readonly kind: 'copy-text';
  readonly bytes: Uint8Array;
  readonly rows: number;
  /** So many bytes come before each row, and are passed over. */
  readonly headerBytes: number;
  readonly names: readonly string[];
}

const [TAB, NEWLINE, BACKSLASH, NULL_MARK, BRACE] = Buffer.from('\t\n\\N{');

const UNESCAPED = Uint8Array.from({ length: 256 }, (_, byte) => {
  const at = 'btnvfr'.indexOf(String.fromCharCode(byte));
  return at < 0 ? byte : 8 + at;
});

/** The cells' entries lie in the bytes, with other entries for the gaps. */
function splitRows(piece: CopyTextPiece, arena: Arena): TextColumn[] {
  const { rows, headerBytes } = piece;
  const [bytes, width] = [asBuffer(piece.bytes), piece.names.length];
  // The odd length keeps the columns from competing for the same lines of the processor's cache.
  const room = rows + 17;
  const offsets = arena.ints(width * room * 2);
  const nulls = new Uint8Array(width * room);
  let at = 0;
  for (let row = 0; row < rows; row++) {
    at += headerBytes;
    for (let cell = 0, place = row; cell < width; cell++, place += room) {
      offsets[place * 2] = at;
      let byte = bytes[at];
      while (byte !== BACKSLASH && (byte > NEWLINE || byte < TAB)) byte = bytes[++at];
      let end = at;
      for (; byte > NEWLINE || byte < TAB; byte = bytes[++at]) {
        if (byte !== BACKSLASH) bytes[end++] = byte;
        else if (bytes[++at] === NULL_MARK) nulls[place] = 1;
        else bytes[end++] = UNESCAPED[bytes[at]];
      }
      if (byte !== (cell < width - 1 ? TAB : NEWLINE)) throw new Error('a row of COPY has the wrong number of cells');
      offsets[place * 2 + 1] = end;
      at++;
    }
  }
  const evenNumbers = rowNumbers(rows).map((row) => row * 2);
  return Array.from({ length: width }, (_, cell) => {
    const first = cell * room;
    const entries = new TextEntries(bytes, offsets.subarray(first * 2, (first + rows) * 2));
    return textColumn(entries, nullsOrNone(nulls.subarray(first, first + rows)), evenNumbers);
  });
}

function findOddArray({ entries: { bytes, offsets }, values, nulls }: TextColumn): DogearError | undefined {
  for (let row = 0; row < values.length; row++) {
    if (nulls?.[row]) continue;
    const start = offsets[values[row]];
    if (bytes[start] !== BRACE) return otherBounds();
    if (bytes[start + 1] === BRACE) return moreDimensions();
  }
  return undefined;
}

/** Reads what PostgreSQL printed for values of the type. Those that are held as text are held as it prints them. */
export function readPrinted(cells: TextColumn, type: SqlType, name: string): Column {
  const fail = ({ code, message, details }: DogearError): never => {
    throw new DogearError(code, `column ${quoted(name)}: ${message}`, details);
  };
  const { storage, element } = TYPES[type.name];
  // The values fit their modifiers already, and only a numeric is read faster for having them.
  if (storage !== 'text') return convertCells(cells, type.name === 'numeric' ? type : { name: type.name }, fail);
  const fault = element && findOddArray(cells);
  if (fault) fail(fault);
  const builder = new TextBuilder(cells.values.length, 0);
  builder.pushEntries(cells.entries, cells.values);
  return textColumn(builder.entries(), cells.nulls);
}

// eslint-disable-next-line @typescript-eslint/require-await -- other readers of pieces have blobs to wait for
export async function* readCopyTextPiece(
  _: BlobStore,
  piece: CopyTextPiece,
  types: readonly SqlType[],
): AsyncGenerator<FileRows> {
  const arena = Arena.borrow();
  const columns = splitRows(piece, arena).map((cells, at) => readPrinted(cells, types[at], piece.names[at]));
  arena.release();
  yield { batch: batchOf(columns, piece.rows), placeOf: () => ({}) };
}

import { DogearError } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import { batchOf } from '../../vector/batch.js';
import type { Column } from '../../vector/column.js';
import type { FileRows } from '../incoming-file.js';
import { megabytes, type Part, type Source } from '../staged/staged-format.js';

const USUAL_BYTES = 24 * 2 ** 20;
const MOST_ROWS = 2 ** 17;

/** The batch must be tried again with fewer rows. */
export class OutOfRoom extends DogearError {
  constructor() {
    const message = `a row of the file is larger than ${megabytes(LIMITS.decodedRowBytes)}`;
    super('limit_exceeded', message, { sqlstate: '54000' });
  }
}

/** Counts the values of one batch before they are made, since a few bytes of a file can stand for very many. */
export class Room {
  constructor(private left: number = LIMITS.decodedRowBytes) {}

  take(bytes: number): void {
    if (!(bytes >= 0)) throw new RangeError('a size is negative');
    if ((this.left -= bytes) < 0) throw new OutOfRoom();
  }
}

/** The reading of one batch. */
export interface Reading extends Source, Part {
  readonly room: Room;
}

/** Reads a part that is said to take `bytes`. A batch that turns out too large is read again with fewer rows. */
export async function* inBatches(
  source: Source,
  part: Part & { readonly bytes: number },
  read: (reading: Reading) => Promise<Column[]>,
): AsyncGenerator<FileRows> {
  const end = part.firstRow + part.rows;
  const usual = Math.min(MOST_ROWS, Math.ceil((USUAL_BYTES * part.rows) / Math.max(part.bytes, 1)));
  for (let next = part.firstRow, most = usual; next < end;) {
    const [firstRow, rows] = [next, Math.min(most, end - next)];
    const columns = await read({ ...source, firstRow, rows, room: new Room() }).catch((error: unknown) => {
      if (!(error instanceof OutOfRoom) || rows === 1) throw error;
    });
    most = columns ? Math.min(usual, Math.ceil(most * 1.25)) : Math.ceil(rows / 8);
    if (!columns) continue;
    next += rows;
    yield { batch: batchOf(columns, rows), placeOf: (row, at) => ({ row: firstRow + row + 1, column: at + 1 }) };
  }
}

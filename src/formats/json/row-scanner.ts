import { quoted } from '../../types/errors.js';
import { sameBytes, viewOf } from '../../vector/text-entries.js';
import { checkColumnCount } from '../staged/staged-format.js';
import { CLOSE_ARRAY, CLOSE_OBJECT, COMMA, Cut, END, type JsonScanner, OPEN_OBJECT } from './scanner.js';

export interface CellSink {
  /** A value of the current row, as it is written. */
  cell(column: number, kind: number, start: number, end: number): void;
}

/** Finds the rows, which are objects, and the column of each of their keys. */
export class RowScanner {
  readonly names: string[];
  private readonly columns: Map<string, number>;
  /** For the start of a row and then for each column: the key that came next last time, which most often does again. */
  private readonly guesses: ({ start: number; length: number; column: number } | undefined)[] = [];
  private readonly lastRows: number[];
  private readonly view: DataView;

  constructor(
    private readonly scanner: JsonScanner,
    /** Whether the rows are the elements of an array, or else follow one another to the end of the file. */
    private readonly inArray: boolean,
    names: readonly string[],
    /** The number of the next row, from 0. */
    public row: number,
  ) {
    this.view = viewOf(scanner.bytes);
    this.names = [...names];
    this.columns = new Map(names.map((name, at) => [name, at]));
    this.lastRows = names.map(() => -1);
  }

  /** Gives the cells of the next row to the sink. False if there are no more rows. */
  next(sink: CellSink): boolean {
    const { scanner } = this;
    if (this.inArray) {
      if (scanner.takes(CLOSE_ARRAY)) return false;
      if (this.row > 0) scanner.expect(COMMA, '"," or "]"');
    } else if (scanner.peek() === END) {
      if (scanner.isLast) return false;
      throw new Cut();
    }
    scanner.expect(OPEN_OBJECT, 'a row, which is an object');
    if (!scanner.takes(CLOSE_OBJECT)) {
      let column = -1;
      do {
        column = this.columnAfter(column);
        scanner.peek();
        const start = scanner.at;
        sink.cell(column, scanner.value(), start, scanner.at);
      } while (scanner.takes(COMMA));
      scanner.expect(CLOSE_OBJECT, '"," or "}"');
    }
    this.row++;
    return true;
  }

  /** Passes a key and its colon. */
  private columnAfter(previous: number): number {
    const { scanner, view } = this;
    scanner.peek();
    const start = scanner.at;
    const guess = this.guesses[previous + 1];
    let column: number;
    if (
      guess &&
      start + guess.length <= scanner.bytes.length &&
      sameBytes(view, guess.start, view, start, guess.length)
    ) {
      column = guess.column;
      scanner.at += guess.length;
    } else {
      column = this.columnNamed(scanner.memberKey());
      this.guesses[previous + 1] = { start, length: scanner.at - start, column };
    }
    if (this.lastRows[column] === this.row)
      throw scanner.error(`the row has the key ${quoted(this.names[column])} twice`, start);
    this.lastRows[column] = this.row;
    return column;
  }

  private columnNamed(name: string): number {
    const known = this.columns.get(name);
    if (known !== undefined) return known;
    checkColumnCount(this.names.push(name));
    this.columns.set(name, this.names.length - 1);
    return this.lastRows.push(-1) - 1;
  }
}

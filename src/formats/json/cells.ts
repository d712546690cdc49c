import { isWhole, type SqlType, TYPES } from '../../types/sql-type.js';
import { type Column, columnOf, nullsOrNone, type TextColumn, textColumn } from '../../vector/column.js';
import { TextBuilder } from '../../vector/text-entries.js';
import { arrayFromJson, isJsonType, parseColumn } from '../columnar/convert-column.js';
import { eachRow } from '../columnar/each-row.js';
import type { CellSink } from './row-scanner.js';
import { ESCAPED, FRACTION, type JsonScanner, NULL, STRING } from './scanner.js';

/** Where each value of some rows is written. A key that a row lacks is NULL. */
export class Cells implements CellSink {
  row = 0;
  private readonly kinds: Uint8Array;
  private readonly starts: Int32Array;
  private readonly ends: Int32Array;

  constructor(
    private readonly scanner: JsonScanner,
    private readonly rows: number,
    width: number,
  ) {
    this.kinds = new Uint8Array(rows * width);
    this.starts = new Int32Array(rows * width);
    this.ends = new Int32Array(rows * width);
  }

  cell(column: number, kind: number, start: number, end: number): void {
    const at = column * this.rows + this.row;
    this.kinds[at] = kind;
    this.starts[at] = start;
    this.ends[at] = end;
  }

  /** 0 if the row lacks the key. */
  startOf(row: number, column: number): number {
    return this.starts[column * this.rows + row];
  }

  /** Raises a `RowError` for a value that the type cannot take. */
  column(column: number, type: SqlType): Column {
    const { rows } = this;
    const first = column * rows;
    const nulls = nullsOrNone(this.kinds.subarray(first, first + rows).map((kind) => +(kind === NULL)));
    if (!TYPES[type.name].element) return parseColumn(textColumn(this.texts(first, type), nulls), type);
    const written = (row: number) =>
      this.scanner.bytes.toString('utf8', this.starts[first + row], this.ends[first + row]);
    const arrays = eachRow(rows, nulls, (row) => arrayFromJson(written(row), type.name));
    return parseColumn(columnOf('text', arrays) as TextColumn, type);
  }

  /** A JSON type takes a value as it is written, and any other type takes a string's text. */
  private texts(first: number, { name }: SqlType) {
    const { scanner, kinds, starts, ends } = this;
    const { bytes } = scanner;
    const [unquotes, wantsWhole] = [!isJsonType(name), isWhole(name)];
    const builder = new TextBuilder(this.rows, this.rows * 16);
    for (let at = first; at < first + this.rows; at++) {
      const kind = kinds[at];
      const start = starts[at];
      if (kind === NULL) builder.pushBytes(bytes, 0, 0);
      else if (kind === STRING && unquotes) builder.pushBytes(bytes, start + 1, ends[at] - 1);
      else if (kind === ESCAPED && unquotes) builder.pushString(scanner.text(start, ends[at]));
      // pandas writes 3.0 for a whole number in a column that has NULLs.
      else if (kind === FRACTION && wantsWhole)
        builder.pushString(bytes.toString('latin1', start, ends[at]).replace(/\.0+$/, ''));
      else builder.pushBytes(bytes, start, ends[at]);
    }
    return builder.entries();
  }
}

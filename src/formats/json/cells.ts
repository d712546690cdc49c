import { isWhole, type SqlType, TYPES } from '../../types/sql-type.js';
import { type Column, columnOf, type TextColumn, textColumn } from '../../vector/column.js';
import { withOwnText } from '../../vector/column-builder.js';
import { TextEntries } from '../../vector/text-entries.js';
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
    const { rows, scanner, starts, ends } = this;
    const first = column * rows;
    const kinds = this.kinds.subarray(first, first + rows);
    const nulls = kinds.includes(NULL) ? kinds.map((kind) => +(kind === NULL)) : null;
    const parsed = (text: (start: number, end: number, kind: number) => string) => {
      const texts = eachRow(rows, nulls, (row) => text(starts[first + row], ends[first + row], kinds[row]));
      return parseColumn(columnOf('text', texts) as TextColumn, type);
    };
    const { name } = type;
    if (TYPES[name].element)
      return parsed((start, end) => arrayFromJson(scanner.bytes.toString('utf8', start, end), name));
    // A JSON type takes a value as it is written, and any other type takes a string's text.
    const unquotes = !isJsonType(name);
    if (unquotes && (kinds.includes(ESCAPED) || (isWhole(name) && kinds.includes(FRACTION))))
      return parsed((start, end, kind) => this.textOf(start, end, kind, isWhole(name)));
    const text = this.inPlace(first, unquotes, nulls);
    return parseColumn(TYPES[name].category === 'string' ? (withOwnText(text) as TextColumn) : text, type);
  }

  private textOf(start: number, end: number, kind: number, wantsWhole: boolean): string {
    if (kind === STRING || kind === ESCAPED) return this.scanner.text(start, end);
    const written = this.scanner.bytes.toString('utf8', start, end);
    // pandas writes 3.0 for a whole number in a column that has NULLs.
    return wantsWhole ? written.replace(/\.0+$/, '') : written;
  }

  /** The values as every second entry of the file's own bytes. */
  private inPlace(first: number, unquotes: boolean, nulls: Uint8Array | null): TextColumn {
    const { rows, kinds, starts, ends } = this;
    const offsets = new Int32Array(rows * 2 + 1);
    const codes = new Int32Array(rows);
    for (let row = 0; row < rows; row++) {
      const kind = kinds[first + row];
      const quote = unquotes && kind === STRING ? 1 : 0;
      codes[row] = row * 2;
      offsets[row * 2] = starts[first + row] + quote;
      offsets[row * 2 + 1] = kind === NULL ? offsets[row * 2] : ends[first + row] - quote;
    }
    return textColumn(new TextEntries(this.scanner.bytes, offsets), nulls, codes);
  }
}

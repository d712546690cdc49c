import { batchOf } from '../../vector/batch.js';
import { type Column, type TextColumn, textColumn } from '../../vector/column.js';
import { TextEntries } from '../../vector/text-entries.js';
import { ByteSink } from '../byte-sink.js';
import { RowEncoder } from '../row-encoder.js';

const NEWLINE = 0x0a;
const lines = new RowEncoder(['numeric'], { values: 'csv-raw', bigintsAsStrings: false, punctuation: ['', '\n'] });

/** The leading values of a numeric column as text: as many as take about `maxBytes`, and at least one. */
export function numericText(column: Column, maxBytes: number): TextColumn {
  const sink = new ByteSink();
  const rows = lines.write(batchOf([column], column.values.length), sink, maxBytes);
  const { bytes: source, length } = sink;
  const bytes = Buffer.allocUnsafe(length - rows);
  const offsets = new Int32Array(rows + 1);
  for (let at = 0, row = 0; at < length; at++) {
    if (source[at] === NEWLINE) offsets[row + 1] = at - row++;
    else bytes[at - row] = source[at];
  }
  sink.release();
  return textColumn(new TextEntries(bytes, offsets), column.nulls?.subarray(0, rows));
}

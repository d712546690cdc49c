import { formatDecimal, parseDecimal } from '../types/decimal.js';
import { type Batch, batchOf } from './batch.js';
import {
  type Column,
  floatColumn,
  intColumn,
  narrowColumn,
  type TextColumn,
  textColumn,
  wideColumn,
  type WideColumn,
} from './column.js';
import { asBuffer, copyEntries, TextBuilder, TextEntries, totalLength } from './text-entries.js';

// Batches as bytes, for spills and for passing between threads. Decoding copies nothing but wide numbers.
//
//   batch:  rows, columns (two int32), then each column
//   column: form, has nulls, has shown scales, scale (four bytes), text length (int32), then its arrays
//
// Each part starts on a multiple of 8 bytes.

const FORMS = ['int', 'float', 'narrow', 'wide', 'text'] as const;

export function padded(length: number): number {
  return Math.ceil(length / 8) * 8;
}

export function wideToText({ values, nulls }: WideColumn): TextColumn {
  const builder = new TextBuilder(values.length);
  for (const value of values) builder.pushString(formatDecimal(value));
  return textColumn(builder.entries(), nulls);
}

export function textToWide({ entries, values, nulls }: TextColumn): WideColumn {
  return wideColumn(
    Array.from(values, (entry) => parseDecimal(entries.get(entry))),
    nulls,
  );
}

/** A batch whose size is known, ready to be written where there is room. */
export interface EncodedBatch {
  readonly byteLength: number;
  /** `target` is zeroed and starts on a multiple of 8. */
  write(target: Uint8Array): void;
}

export function prepareBatch(batch: Batch): EncodedBatch {
  const rows = batch.length;
  let byteLength = 8;
  const parts = batch.columns.map((original) => {
    const column = original.form === 'wide' ? wideToText(original) : original;
    const shown = column.form === 'narrow' ? column.shown : null;
    const textLength = column.form === 'text' ? totalLength(column.entries, column.values) : 0;
    const valueBytes = column.form === 'text' ? padded(rows * 4 + 4) + textLength : column.values.byteLength;
    const start = byteLength;
    byteLength += 8 + (column.nulls ? padded(rows) : 0) + (shown ? padded(rows) : 0) + padded(valueBytes);
    return { form: original.form, column, shown, textLength, start };
  });

  function write(target: Uint8Array): void {
    const { buffer, byteOffset } = target;
    const header = asBuffer(target);
    header.writeInt32LE(rows, 0);
    header.writeInt32LE(parts.length, 4);
    for (const { form, column, shown, textLength, start } of parts) {
      header[start] = FORMS.indexOf(form);
      header[start + 1] = column.nulls ? 1 : 0;
      header[start + 2] = shown ? 1 : 0;
      header[start + 3] = column.form === 'narrow' ? column.scale : 0;
      header.writeInt32LE(textLength, start + 4);
      let at = start + 8;
      for (const bytes of [column.nulls, shown]) {
        if (!bytes) continue;
        target.set(bytes, at);
        at += padded(rows);
      }
      if (column.form === 'text') {
        const text = Buffer.from(buffer, byteOffset + at + padded(rows * 4 + 4), textLength);
        const entries = new TextEntries(text, new Int32Array(buffer, byteOffset + at, rows + 1));
        copyEntries(column.entries, column.values, entries, 0);
      } else {
        target.set(asBuffer(column.values), at);
      }
    }
  }
  return { byteLength, write };
}

export function encodeBatch(batch: Batch): Uint8Array {
  const encoded = prepareBatch(batch);
  const bytes = new Uint8Array(encoded.byteLength);
  encoded.write(bytes);
  return bytes;
}

/** `bytes` starts on a multiple of 8. */
export function decodeBatch(bytes: Uint8Array): Batch {
  const { buffer } = bytes;
  let at = bytes.byteOffset;
  const take = (length: number) => (at += padded(length)) - padded(length);
  const view = new DataView(buffer);
  const rows = view.getInt32(at, true);
  const count = view.getInt32(take(8) + 4, true);
  const columns: Column[] = [];
  while (columns.length < count) {
    const header = take(8);
    const form = FORMS[view.getUint8(header)];
    const nulls = view.getUint8(header + 1) ? new Uint8Array(buffer, take(rows), rows) : null;
    const shown = view.getUint8(header + 2) ? new Uint8Array(buffer, take(rows), rows) : null;
    if (form === 'int') {
      columns.push(intColumn(new Int32Array(buffer, take(rows * 4), rows), nulls));
    } else if (form === 'float' || form === 'narrow') {
      const values = new Float64Array(buffer, take(rows * 8), rows);
      const scale = view.getUint8(header + 3);
      columns.push(form === 'float' ? floatColumn(values, nulls) : narrowColumn(values, nulls, scale, shown));
    } else {
      const offsets = new Int32Array(buffer, take(rows * 4 + 4), rows + 1);
      const length = view.getInt32(header + 4, true);
      const text = textColumn(new TextEntries(Buffer.from(buffer, take(length), length), offsets), nulls);
      columns.push(form === 'text' ? text : textToWide(text));
    }
  }
  return batchOf(columns, rows);
}

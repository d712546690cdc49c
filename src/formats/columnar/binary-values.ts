import { type TextColumn, textColumn } from '../../vector/column.js';
import { TextBuilder } from '../../vector/text-entries.js';

/** A column of bytea or uuid as the bytes that its hexadecimal digits stand for. */
export function decodedBytes({ entries, values, nulls }: TextColumn): TextColumn {
  const builder = new TextBuilder(values.length);
  values.forEach((entry) => {
    const bytes = Buffer.from(entries.get(entry).replace(/\\x|-/g, ''), 'hex');
    builder.pushBytes(bytes, 0, bytes.length);
  });
  return textColumn(builder.entries(), nulls);
}

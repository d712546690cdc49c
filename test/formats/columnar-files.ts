import type { FileFormat, WrittenPart } from '../../src/formats/file-format.js';
import type { ResultColumn } from '../../src/plan/logical.js';
import { type Batch, sliceBatch } from '../../src/vector/batch.js';

/** Writes a file as an export does, with the notes passed through JSON. */
export function writeFile(
  format: FileFormat,
  columns: readonly ResultColumn[],
  batches: readonly Batch[],
  partBytes = 2 ** 24,
) {
  const pieces = [format.header(columns)];
  const parts: WrittenPart[] = [];
  let offset = pieces[0].length;
  let writer = format.createPart(columns, partBytes);
  let rows = 0;
  const finish = () => {
    const { bytes, note } = writer.finish();
    pieces.push(bytes);
    parts.push({ offset, length: bytes.length, rows, note: JSON.parse(JSON.stringify(note)) });
    [offset, rows, writer] = [offset + bytes.length, 0, format.createPart(columns, partBytes)];
  };
  for (const batch of batches) {
    for (let used = 0; used < batch.length;) {
      const taken = writer.add(sliceBatch(batch, used));
      used += taken;
      rows += taken;
      if (writer.isFull) finish();
    }
  }
  if (rows > 0) finish();
  return { file: Buffer.concat([...pieces, format.footer(columns, parts)]), parts };
}

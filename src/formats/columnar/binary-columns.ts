import { isUtf8 } from 'node:buffer';
import { toBytea } from '../../types/bytea.js';
import { sqlError } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import { TYPES } from '../../types/sql-type.js';
import { checkedText, checkTextLength } from '../../types/text.js';
import { type Column, columnOf, textColumn } from '../../vector/column.js';
import { type TextEntries, viewOf } from '../../vector/text-entries.js';
import type { ReadOptions } from '../incoming-file.js';
import { eachRow } from './each-row.js';
import { fixedColumn, type FixedWidth } from './fixed-columns.js';
import type { Scalar } from './shape.js';

export function utf8Text(bytes: Buffer): string {
  checkTextLength(bytes.length);
  if (isUtf8(bytes)) return checkedText(bytes.toString());
  throw sqlError('character_not_in_repertoire', 'the text is not valid UTF-8');
}

/** Checks all entries at once: the whole is valid, and none starts inside a character. */
function isAllText({ bytes, offsets, count }: TextEntries): boolean {
  if (!isUtf8(bytes) || bytes.includes(0)) return false;
  for (let entry = 0; entry < count; entry++) {
    const length = offsets[entry + 1] - offsets[entry];
    if (length > LIMITS.recordBytes || (length > 0 && (bytes[offsets[entry]] & 0xc0) === 0x80)) return false;
  }
  return true;
}

/** Enough for the 1,000 digits that a numeric can be declared with. */
const MOST_DECIMAL_BYTES = 420;

/** Parquet writes long decimals big-endian, in any number of bytes. */
function littleEndian({ bytes, offsets, count }: TextEntries, precision: number, nulls: Uint8Array | null): FixedWidth {
  let width = 4;
  for (let row = 0; row < count; row++) while (width < offsets[row + 1] - offsets[row]) width += 4;
  if (width > MOST_DECIMAL_BYTES) throw new RangeError(`a decimal of ${precision} digits has ${width} bytes`);
  const result = new Uint8Array(count * width);
  for (let row = 0, to = 0; row < count; row++) {
    const start = offsets[row];
    const sign = offsets[row + 1] > start && bytes[start] > 127 ? 255 : 0;
    for (let from = offsets[row + 1] - 1; to < (row + 1) * width; from--)
      result[to++] = from >= start ? bytes[from] : sign;
  }
  return { view: viewOf(result), width, nulls };
}

/** Reads a string of bytes for each row. `entries` has no other bytes. */
export function binaryColumn(
  scalar: Scalar,
  entries: TextEntries,
  nulls: Uint8Array | null,
  options: ReadOptions,
): Column {
  const { bytes, offsets, count } = entries;
  const asText = (read: (value: Buffer) => string) =>
    columnOf(
      'text',
      eachRow(count, nulls, (row) => read(bytes.subarray(offsets[row], offsets[row + 1]))),
    );
  switch (scalar.kind) {
    case 'text':
      return isAllText(entries) ? textColumn(entries, nulls) : asText(utf8Text);
    case 'json':
      return asText((value) => TYPES.json.parse(utf8Text(value)) as string);
    case 'bytea':
      return asText(toBytea);
    case 'uuid':
      return asText((value) => TYPES.uuid.parse(value.toString('hex')) as string);
    case 'decimal':
      return fixedColumn(scalar, littleEndian(entries, scalar.precision, nulls), options);
    default: {
      // Parquet's intervals and half floats.
      const width = scalar.kind === 'float' ? 2 : 12;
      const spread = Buffer.alloc(count * width);
      for (let row = 0; row < count; row++) bytes.copy(spread, row * width, offsets[row], offsets[row + 1]);
      return fixedColumn(scalar, { view: viewOf(spread), width, nulls }, options);
    }
  }
}

import { type TextColumn, textColumn } from '../../vector/column.js';
import { TextEntries, totalLength } from '../../vector/text-entries.js';
import { ColumnScan } from '../column-scan.js';
import type { DateOrder } from '../incoming-file.js';
import type { DecimalMark } from './spellings.js';

// Shortcuts for columns in which every cell has one of the commonest local spellings. They make no strings, and give
// what spellings.ts would.

const [SPACE, COMMA, MINUS, POINT, SLASH, ZERO, NINE, COLON] = Buffer.from(' ,-./09:');

/** Writes a cell's plain spelling at `to`, and returns where that ends, or -1 for a cell that it does not know. */
type Rewrite = (bytes: Buffer, start: number, end: number, out: Buffer, to: number) => number;

/** The zeros that a day, a month and an hour may gain. */
const MOST_GROWTH = 3;

function rewritten({ entries, values }: TextColumn, rewrite: Rewrite): ColumnScan | undefined {
  const { bytes, offsets } = entries;
  const out = Buffer.allocUnsafe(totalLength(entries, values) + values.length * MOST_GROWTH);
  const ends = new Int32Array(values.length + 1);
  for (let row = 0, to = 0; row < values.length; row++) {
    const start = offsets[values[row]];
    const end = offsets[values[row] + 1];
    if (end > start && (to = rewrite(bytes, start, end, out, to)) < 0) return undefined;
    ends[row + 1] = to;
  }
  return new ColumnScan(textColumn(new TextEntries(out, ends)));
}

function afterDigits(bytes: Buffer, at: number, end: number): number {
  while (at < end && bytes[at] >= ZERO && bytes[at] <= NINE) at++;
  return at;
}

function copy(bytes: Buffer, start: number, end: number, out: Buffer, to: number): number {
  while (start < end) out[to++] = bytes[start++];
  return to;
}

function numbersWith(mark: number, thousands: number): Rewrite {
  return (bytes, start, end, out, to) => {
    const first = bytes[start] === MINUS ? start + 1 : start;
    let at = afterDigits(bytes, first, end);
    const mayGroup = at > first && at - first <= 3;
    to = copy(bytes, start, at, out, to);
    let groups = 0;
    for (; mayGroup && at < end && bytes[at] === thousands && afterDigits(bytes, at + 1, end) === at + 4; at += 4) {
      to = copy(bytes, at + 1, at + 4, out, to);
      groups++;
    }
    // 1.234.567 may be a code.
    if (at === end) return groups > 1 && thousands === POINT ? -1 : to;
    if (bytes[at] !== mark) return -1;
    out[to] = POINT;
    return copy(bytes, at + 1, end, out, to + 1);
  };
}

/** Writes a hyphen and then one or two digits as two. */
function datePart(bytes: Buffer, start: number, end: number, out: Buffer, to: number): void {
  out[to] = MINUS;
  out[to + 1] = end - start === 2 ? bytes[start] : ZERO;
  out[to + 2] = bytes[end - 1];
}

/** The places are those in `2024-01-31` of the hyphens before the cell's first and second parts. */
function datesWith(firstAt: number, secondAt: number): Rewrite {
  return (bytes, start, end, out, to) => {
    const one = afterDigits(bytes, start, end);
    const two = afterDigits(bytes, one + 1, end);
    let at = afterDigits(bytes, two + 1, end);
    const gap = bytes[one];
    if (one === start || one > start + 2 || two === one + 1 || two > one + 3 || at !== two + 5) return -1;
    if (gap < MINUS || gap > SLASH || bytes[two] !== gap) return -1;
    copy(bytes, two + 1, at, out, to);
    datePart(bytes, start, one, out, to + firstAt);
    datePart(bytes, one + 1, two, out, to + secondAt);
    to += 10;
    if (at + 2 < end && bytes[at] === SPACE && bytes[at + 2] === COLON) {
      out[to++] = bytes[at++];
      out[to++] = ZERO;
    }
    return copy(bytes, at, end, out, to);
  };
}

const NUMBERS = { '.': numbersWith(POINT, COMMA), ',': numbersWith(COMMA, POINT) };
const DATES = { dmy: datesWith(7, 4), mdy: datesWith(4, 7), ymd: undefined };

/** The cells in their plain spelling, if all are like `-1.234,50`. */
export function localNumbers(cells: TextColumn, mark: DecimalMark | undefined): ColumnScan | undefined {
  const scan = mark && rewritten(cells, NUMBERS[mark]);
  return scan?.numbers.others === 0 ? scan : undefined;
}

/** The cells in their plain spelling, if all are like `31.01.2024` or `1/31/2024 9:05`. */
export function localDates(cells: TextColumn, order: DateOrder | undefined): ColumnScan | undefined {
  const rewrite = order && DATES[order];
  const scan = rewrite && rewritten(cells, rewrite);
  return scan?.times.others === 0 ? scan : undefined;
}

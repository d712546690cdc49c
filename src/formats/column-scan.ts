import { Arena } from '../vector/arena.js';
import { MAX_NARROW_SCALE, nullsOrNone, type TextColumn } from '../vector/column.js';
import { scannedNumber, scannedTime, scanNumber, scanTime } from './scan-cell.js';

interface Scanned {
  /** 1 for each empty cell. */
  readonly nulls: Uint8Array | null;
  /** How many cells are spelled in some other way. Their values are NaN. */
  readonly others: number;
}

export interface ScannedNumbers extends Scanned {
  readonly units: Float64Array;
  readonly scales: Uint8Array;
  readonly greatestScale: number;
  /** Whether each has so few digits that a double keeps it. */
  readonly areShort: boolean;
}

export interface ScannedTimes extends Scanned {
  readonly days: Float64Array;
  /** From the day's midnight, as written. */
  readonly micros: Float64Array;
  /** East of UTC. Absent if no cell has a zone. */
  readonly offsets?: Float64Array;
  /** Whether all are dates, or all have times, or all have zones. */
  readonly areAlike: boolean;
}

function scanNumbers({ entries: { bytes, offsets }, values }: TextColumn, arena: Arena): ScannedNumbers {
  const units = arena.doubles(values.length);
  const scales = arena.bytes(values.length);
  const nulls = arena.bytes(values.length);
  let others = 0;
  let greatestScale = 0;
  let areShort = true;
  for (let row = 0; row < values.length; row++) {
    const start = offsets[values[row]];
    const end = offsets[values[row] + 1];
    if (start === end) {
      nulls[row] = 1;
    } else if (
      scanNumber(bytes, start, end) &&
      Math.abs(scannedNumber.units) <= Number.MAX_SAFE_INTEGER &&
      scannedNumber.scale <= MAX_NARROW_SCALE &&
      // A float has a sign even if it is zero.
      (scannedNumber.units !== 0 || bytes[start] !== 0x2d)
    ) {
      units[row] = scannedNumber.units;
      scales[row] = scannedNumber.scale;
      if (scannedNumber.scale > greatestScale) greatestScale = scannedNumber.scale;
      if (scannedNumber.digits > 15) areShort = false;
    } else {
      units[row] = NaN;
      others++;
    }
  }
  return { units, scales, greatestScale, areShort, nulls: nullsOrNone(nulls), others };
}

function scanTimes({ entries: { bytes, offsets: bounds }, values }: TextColumn, arena: Arena): ScannedTimes {
  const days = arena.doubles(values.length);
  const micros = arena.doubles(values.length);
  const nulls = arena.bytes(values.length);
  let offsets: Float64Array | undefined;
  let others = 0;
  let firstForm: string | undefined;
  let areAlike = true;
  for (let row = 0; row < values.length; row++) {
    const start = bounds[values[row]];
    const end = bounds[values[row] + 1];
    if (start === end) {
      nulls[row] = 1;
      continue;
    }
    const form = scanTime(bytes, start, end);
    if (form === undefined) {
      days[row] = NaN;
      others++;
      continue;
    }
    if (form !== (firstForm ??= form)) areAlike = false;
    days[row] = scannedTime.days;
    micros[row] = scannedTime.micros;
    if (scannedTime.offset !== 0) (offsets ??= arena.doubles(values.length))[row] = scannedTime.offset;
  }
  return { days, micros, offsets, areAlike, nulls: nullsOrNone(nulls), others };
}

/** A column's cells as plain numbers or times, read once for both inference and conversion. Conversion uses them up. */
export class ColumnScan {
  private asNumbers: ScannedNumbers | undefined;
  private asTimes: ScannedTimes | undefined;

  constructor(
    readonly cells: TextColumn,
    private readonly arena = new Arena(),
  ) {}

  get numbers(): ScannedNumbers {
    return (this.asNumbers ??= scanNumbers(this.cells, this.arena));
  }

  get times(): ScannedTimes {
    return (this.asTimes ??= scanTimes(this.cells, this.arena));
  }
}

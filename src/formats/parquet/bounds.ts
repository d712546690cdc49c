import { viewOf } from '../../vector/text-entries.js';

/** The least and greatest value as digits, which JSON keeps exactly. */
export type Bounds = readonly [min: string, max: string];

// Both take one or more little-endian integers.

export function int32Bounds(bytes: Uint8Array): Bounds {
  const view = viewOf(bytes);
  let min = view.getInt32(0, true);
  let max = min;
  for (let at = 4; at < bytes.length; at += 4) {
    const value = view.getInt32(at, true);
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return [String(min), String(max)];
}

export function int64Bounds(bytes: Uint8Array): Bounds {
  const view = viewOf(bytes);
  let [minHigh, maxHigh] = [2 ** 31 - 1, -(2 ** 31)];
  // Low halves have their top bit flipped, so that they compare as signed numbers.
  let [minLow, maxLow] = [minHigh, maxHigh];
  for (let at = 0; at < bytes.length; at += 8) {
    const low = view.getInt32(at, true) ^ (1 << 31);
    const high = view.getInt32(at + 4, true);
    if (high < minHigh || (high === minHigh && low < minLow)) {
      minHigh = high;
      minLow = low;
    }
    if (high > maxHigh || (high === maxHigh && low > maxLow)) {
      maxHigh = high;
      maxLow = low;
    }
  }
  const joined = (high: number, low: number) => String((BigInt(high) << 32n) + BigInt(low + 2 ** 31));
  return [joined(minHigh, minLow), joined(maxHigh, maxLow)];
}

import { gatherColumn } from './batch.js';
import type { Column, TextColumn } from './column.js';
import { scratchInts } from './scratch.js';
import { TextEntries } from './text-entries.js';

/** More combinations of entries than this are not worth remembering. */
const MOST_COMBINATIONS = 4096;

const codeScratch = scratchInts();

function addDigit(codes: Int32Array, { values, nulls, entries }: TextColumn): void {
  const radix = entries.count + 1;
  if (!nulls) for (let row = 0; row < values.length; row++) codes[row] = codes[row] * radix + values[row];
  else
    for (let row = 0; row < values.length; row++)
      codes[row] = codes[row] * radix + (nulls[row] ? radix - 1 : values[row]);
}

/** Remembers the group of each combination of entries, for as long as the keys keep the same small dictionaries. */
export class DictionaryGroups {
  private entries: readonly TextEntries[] = [];
  /** For each combination: its group plus one, or 0 if it has not been seen. */
  private known = new Int32Array(0);

  /** Undefined unless all keys have such dictionaries. `assign` gives the groups of the rows that are new. */
  assign(
    keys: readonly Column[],
    length: number,
    assign: (keys: Column[], length: number) => Int32Array,
  ): Int32Array | undefined {
    if (!keys.every((key) => key.form === 'text')) return undefined;
    if (keys.some(({ entries }, at) => entries !== this.entries[at])) {
      const combinations = keys.reduce((product, { entries }) => product * (entries.count + 1), 1);
      if (combinations > Math.min(MOST_COMBINATIONS, length)) return undefined;
      [this.entries, this.known] = [keys.map(({ entries }) => entries), new Int32Array(combinations)];
    }
    const { known } = this;
    const codes = codeScratch(length).fill(0, 0, length);
    for (const key of keys) addDigit(codes, key);
    const groups = new Int32Array(length);
    if (lookUp(known, codes, groups) >= 0) return groups;

    const rows = firstOfEachNew(known, codes, length);
    const found = assign(
      keys.map((key) => gatherColumn(key, rows)),
      rows.length,
    );
    rows.forEach((row, at) => (known[codes[row]] = found[at] + 1));
    lookUp(known, codes, groups);
    return groups;
  }
}

/** Marks each new combination as seen. */
function firstOfEachNew(known: Int32Array, codes: Int32Array, length: number): Int32Array {
  const firsts: number[] = [];
  for (let row = 0; row < length; row++) if (known[codes[row]] === 0) known[codes[row]] = firsts.push(row);
  return Int32Array.from(firsts);
}

/** Negative if some row's combination is new. */
function lookUp(known: Int32Array, codes: Int32Array, groups: Int32Array): number {
  let all = 0;
  for (let row = 0; row < groups.length; row++) all |= groups[row] = known[codes[row]] - 1;
  return all;
}

import { type Code, compile, js } from '../codegen/code.js';
import { rowLoop } from '../codegen/row-loop.js';
import { gatherColumn } from '../vector/batch.js';
import { type Column, rangeOf, rowNumbers } from '../vector/column.js';
import { scratchInts } from '../vector/scratch.js';

/** A column of whole numbers as their lowest 32 bits, or as doubles that have those bits. */
function wordsOf(column: Column): Int32Array | Float64Array {
  if (column.form !== 'wide') return column.values;
  return Int32Array.from(column.values, ({ units }) => Number(BigInt.asIntN(32, units)));
}

type Sifter = (bits: Int32Array, values: Int32Array | Float64Array, rows: Int32Array, kept: Int32Array) => number;

/** A loop for each type of array keeps each of them monomorphic. */
function sifter(type: Code, isPartial: boolean): Sifter {
  const test = js`const word = values[row] | 0; kept[count] = row; count = (count + ((bits[(word >> 5) & mask] >>> word) & 1)) | 0;`;
  return compile(js`function /* ${type} */ (bits, values, rows, kept) {
    const mask = bits.length - 1, { length } = rows;
    let row = 0, count = 0;
    ${rowLoop(test, isPartial, true)}
    return count;
  }`) as Sifter;
}

const [INT_SIFTERS, DOUBLE_SIFTERS] = [js`int`, js`double`].map((type) => ({
  all: sifter(type, false),
  some: sifter(type, true),
}));

function bitsOf(words: Int32Array, size: number): Int32Array {
  const bits = new Int32Array(size / 32);
  const mask = bits.length - 1;
  for (let row = 0; row < words.length; row++) bits[(words[row] >> 5) & mask] |= 1 << words[row];
  return bits;
}

/** With this many bits for each key, few other values pass. */
const BITS_PER_KEY = 256;
const LEAST_BITS = 2 ** 18;
const MOST_BITS = 2 ** 24;

const scratch = scratchInts();

/**
 * The whole-number keys of a join's table, as a bit for each value of their lowest bits. A scan below the join uses it to
 * drop most of the rows that cannot match, before anything else is done with them.
 */
export class Sieve {
  readonly least: number;
  readonly greatest: number;
  private readonly bits: Int32Array;

  constructor(keys: Column) {
    const { nulls } = keys;
    const present = nulls
      ? gatherColumn(
          keys,
          rowNumbers(nulls.length).filter((row) => nulls[row] === 0),
        )
      : keys;
    const words = wordsOf(present);
    const values = present.form === 'wide' ? present.values.map(({ units }) => Number(units)) : words;
    [this.least, this.greatest] = rangeOf(new Float64Array(values));
    const wanted = Math.min(MOST_BITS, words.length * BITS_PER_KEY, (this.greatest - this.least) * 2);
    this.bits = bitsOf(new Int32Array(words), 2 ** Math.ceil(Math.log2(Math.max(LEAST_BITS, wanted))));
  }

  /** Those of `rows` that may match, valid until the next call. `rows` may be an earlier result. */
  sift(column: Column, rows: Int32Array): Int32Array {
    const words = wordsOf(column);
    const kept = scratch(rows.length);
    const { all, some } = words instanceof Int32Array ? INT_SIFTERS : DOUBLE_SIFTERS;
    let count = (rows.length === words.length ? all : some)(this.bits, words, rows, kept);
    const { nulls } = column;
    if (nulls) {
      const passed = count;
      count = 0;
      for (let at = 0; at < passed; at++) {
        const row = kept[at];
        kept[count] = row;
        count += 1 - nulls[row];
      }
    }
    return kept.subarray(0, count);
  }
}

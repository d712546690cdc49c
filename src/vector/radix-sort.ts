import { scratchInts } from './scratch.js';

const INSERTION_SORT_ROWS = 40;

const counts = new Int32Array(2 ** 12);
const scratch = [scratchInts(), scratchInts(), scratchInts()];

/**
 * Stable sorts of parts of `order` by a signed 32-bit word per place. The words move with their rows.
 * Sorters share their arrays, so only the latest can be used.
 */
export class RadixSorter {
  readonly words: Int32Array;
  private readonly spareWords: Int32Array;
  private readonly spareOrder: Int32Array;

  constructor(readonly order: Int32Array) {
    [this.words, this.spareWords, this.spareOrder] = scratch.map((array) => array(order.length));
  }

  sort(start: number, end: number): void {
    const { words, order, spareWords, spareOrder } = this;
    if (end - start <= INSERTION_SORT_ROWS) return insertionSort(words, order, start, end);
    let least = words[start];
    let greatest = least;
    let sorted = true;
    for (let at = start + 1; at < end; at++) {
      const word = words[at];
      if (word < greatest) sorted = false;
      else greatest = word;
      if (word < least) least = word;
    }
    if (sorted) return;
    // Only the bits in which the words differ need a pass.
    const bits = 32 - Math.clz32(greatest - least);
    const passes = Math.ceil(bits / (end - start > 2000 ? 12 : 7));
    const width = Math.ceil(bits / passes);
    for (let pass = 0; pass < passes; pass++) {
      if (pass % 2 === 0) distribute(words, order, spareWords, spareOrder, start, end, least, pass * width, width);
      else distribute(spareWords, spareOrder, words, order, start, end, least, pass * width, width);
    }
    if (passes % 2 === 1) {
      words.set(spareWords.subarray(start, end), start);
      order.set(spareOrder.subarray(start, end), start);
    }
  }
}

function insertionSort(words: Int32Array, order: Int32Array, start: number, end: number): void {
  for (let next = start + 1; next < end; next++) {
    const word = words[next];
    const row = order[next];
    let at = next;
    for (; at > start && words[at - 1] > word; at--) {
      words[at] = words[at - 1];
      order[at] = order[at - 1];
    }
    words[at] = word;
    order[at] = row;
  }
}

/** One counting pass on `width` bits of `word - least`. */
function distribute(
  words: Int32Array,
  order: Int32Array,
  toWords: Int32Array,
  toOrder: Int32Array,
  start: number,
  end: number,
  least: number,
  shift: number,
  width: number,
): void {
  const mask = (1 << width) - 1;
  counts.fill(0, 0, mask + 1);
  for (let at = start; at < end; at++) counts[((words[at] - least) >>> shift) & mask]++;
  for (let digit = 0, place = start; digit <= mask; digit++) {
    const count = counts[digit];
    counts[digit] = place;
    place += count;
  }
  for (let at = start; at < end; at++) {
    const word = words[at];
    const place = counts[((word - least) >>> shift) & mask]++;
    toWords[place] = word;
    toOrder[place] = order[at];
  }
}

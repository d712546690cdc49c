/** Code points as sorted, separate ranges that include both ends. */
export type CharacterSet = readonly (readonly [number, number])[];

export const LAST_CHARACTER = 0x10ffff;

export function union(ranges: CharacterSet): CharacterSet {
  const merged: [number, number][] = [];
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}

export function complement(set: CharacterSet): CharacterSet {
  const starts = [0, ...set.map(([, last]) => last + 1)];
  return starts
    .map((start, at) => [start, (set.at(at)?.[0] ?? LAST_CHARACTER + 1) - 1] as const)
    .filter(([first, last]) => first <= last);
}

export function contains(set: CharacterSet, point: number): boolean {
  let [low, high] = [0, set.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (point > set[middle][1]) low = middle + 1;
    else high = middle;
  }
  return low < set.length && point >= set[low][0];
}

/** Under the C collation only ASCII letters have a case. */
export function withBothCases(set: CharacterSet): CharacterSet {
  const shifted = (a: number, shift: number) =>
    set.map(([first, last]) => [Math.max(first, a) + shift, Math.min(last, a + 25) + shift] as const);
  return union([...set, ...shifted(0x41, 0x20), ...shifted(0x61, -0x20)].filter(([first, last]) => first <= last));
}

/** Each two characters are the ends of a range. */
function ranges(ends: string): CharacterSet {
  return Array.from({ length: ends.length / 2 }, (_, at) => [ends.charCodeAt(at * 2), ends.charCodeAt(at * 2 + 1)]);
}

export const WORD = ranges('09AZ__az');
export const DIGIT = ranges('09');
export const SPACE = ranges('\t\r  ');

export const CLASSES: ReadonlyMap<string, CharacterSet> = new Map(
  Object.entries({
    alnum: ranges('09AZaz'),
    alpha: ranges('AZaz'),
    ascii: ranges('\0\x7f'),
    blank: ranges('\t\t  '),
    cntrl: ranges('\0\x1f\x7f\x9f'),
    digit: DIGIT,
    graph: ranges('!~'),
    lower: ranges('az'),
    print: ranges(' ~'),
    punct: ranges('!/:@[`{~'),
    space: SPACE,
    upper: ranges('AZ'),
    word: WORD,
    xdigit: ranges('09AFaf'),
  }),
);

/** How many of the first `length` items pass a test that, once failed, is never passed again. */
export function countLeading(length: number, passes: (at: number) => boolean): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The first item from `start` on that fails such a test, or else `end`. It is found the sooner the nearer it is. */
export function gallop(start: number, end: number, passes: (at: number) => boolean): number {
  let low = start;
  let high = start;
  for (let stride = 1; high < end && passes(high); stride *= 2) {
    low = high + 1;
    high = Math.min(end, high + stride);
  }
  return low === high ? low : low + countLeading(high - low, (at) => passes(low + at));
}

/**
 * A source of one reused array, for values that are needed only until it is next called. V8 starts a full collection
 * for every few dozen megabytes of new arrays, so the fewer a batch allocates the better.
 */
export function scratchInts(): (length: number) => Int32Array {
  let array = new Int32Array(0);
  return (length) => (array.length < length ? (array = new Int32Array(length)) : array);
}

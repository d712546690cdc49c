/** Works on up to `window` items at a time, and gives the results in order. It ends only once no work is in flight. */
export async function* inOrder<Item, Result>(
  items: AsyncIterable<Item> | Iterable<Item>,
  window: number,
  work: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  const inFlight: Promise<Result>[] = [];
  try {
    for await (const item of items) {
      const result = work(item);
      // A failure is raised in its turn.
      result.catch(() => undefined);
      if (inFlight.push(result) >= window) yield await (inFlight.shift() as Promise<Result>);
    }
    for (let result; (result = inFlight.shift());) yield await result;
  } finally {
    await Promise.allSettled(inFlight);
  }
}

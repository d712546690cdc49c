import type { Catalog } from '../../storage/catalog.js';

/** The horizon waits until it is this much of the retention behind, so that it moves seldom. */
const SLACK = 0.1;

/** The last number from `known` to `last` that passes a test which, once failed, is never passed again. */
export async function lastPassing(known: number, last: number, passes: (number: number) => Promise<boolean>) {
  let [low, high] = [known, last];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (await passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The snapshot that was the latest when the retention began, if it is time to move the horizon there. */
export async function nextHorizon(catalog: Catalog): Promise<number | undefined> {
  const { retainMs } = catalog.retention;
  const latest = (await catalog.latest()).number;
  const isOlder = async (number: number, ms: number) =>
    ((await catalog.commitAt(number))?.time ?? 0) <= Date.now() - ms;
  // The collector's own commits are no reason to move, or an idle store would never rest.
  let first = catalog.horizon + 1;
  while (first <= latest && (await catalog.commitAt(first))?.collection) first++;
  if (first > latest || !(await isOlder(first, retainMs * (1 + SLACK)))) return undefined;
  return lastPassing(first, latest, (number) => isOlder(number, retainMs));
}

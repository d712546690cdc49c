import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `attempt` gives something other than false or undefined. An attempt that throws is made again. */
export async function until<Value>(
  what: string,
  attempt: () => Promise<Value | false | undefined>,
  limitMs = 90_000,
): Promise<Value> {
  let cause: unknown;
  for (const end = performance.now() + limitMs; performance.now() < end; await sleep(100)) {
    const value = await attempt().catch((error: unknown) => void (cause = error));
    if (value !== false && value !== undefined) return value;
  }
  throw new Error(`waited ${limitMs / 1000} s in vain for ${what}`, { cause });
}

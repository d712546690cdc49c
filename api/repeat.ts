const LONGEST_PAUSE_MS = 60_000;

export interface Rhythm {
  readonly everyMs: number;
  readonly firstMs?: number;
  /** The pause after a run is at least so many times as long as that run took. */
  readonly restFactor?: number;
}

/**
 * Runs `work` again and again, by default for a fiftieth of the time unless it has a backlog. The time spent waiting for a
 * store that is away does not count, so that work goes on soon after it is back. Returns the way to stop.
 */
export function repeat(
  work: () => Promise<void>,
  onError: (error: unknown) => void,
  { everyMs, firstMs = everyMs, restFactor = 50 }: Rhythm,
): () => Promise<void> {
  let timer: NodeJS.Timeout;
  let running = Promise.resolve();
  const schedule = (delay: number) => {
    timer = setTimeout(
      () => {
        const start = performance.now();
        running = work().then(
          () => schedule(Math.max((performance.now() - start) * restFactor, everyMs)),
          (error: unknown) => {
            onError(error);
            schedule(everyMs);
          },
        );
      },
      Math.min(delay, LONGEST_PAUSE_MS),
    ).unref();
  };
  schedule(firstMs);
  return async () => {
    await running;
    clearTimeout(timer);
  };
}

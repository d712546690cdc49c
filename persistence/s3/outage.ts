import { setTimeout as sleep } from 'node:timers/promises';

/** How long an operation runs before the store is probed, and how long one waits to learn whether the store is back. */
const PATIENCE_MS = 500;

/**
 * Tells a silent store from a slow operation, by a probe. Once the store is silent, operations fail quickly instead of
 * each waiting out its own timeouts.
 */
export class Outage {
  private failure: Error | undefined;
  private probing: Promise<void> | undefined;
  private answers = 0;

  constructor(
    /** Makes one small request, with a short timeout. */
    private readonly probe: () => Promise<unknown>,
    /** Whether an error means that no answer came. */
    private readonly isSilence: (error: unknown) => boolean,
  ) {}

  /** For an operation that may fill the link and so starve the probe. Only its own timeouts end it. */
  async guard<T>(operation: () => Promise<T>): Promise<T> {
    if (this.failure) await Promise.race([this.checkStore(), sleep(PATIENCE_MS)]);
    if (this.failure) throw this.failure;
    try {
      const result = await operation();
      this.answers++;
      return result;
    } catch (error) {
      if (this.isSilence(error)) this.failure = error as Error;
      else this.answers++;
      throw error;
    }
  }

  /** Like `guard`, and breaks the operation off as soon as the store is found silent. */
  watch<T>(operation: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return this.guard(async () => {
      const controller = new AbortController();
      let isRunning = true;
      const check = async () => {
        await this.checkStore();
        if (isRunning && this.failure) controller.abort(this.failure);
      };
      const timer = setInterval(() => void check(), PATIENCE_MS);
      try {
        return await operation(controller.signal);
      } catch (error) {
        throw controller.signal.reason ?? error;
      } finally {
        isRunning = false;
        clearInterval(timer);
      }
    });
  }

  private checkStore(): Promise<void> {
    return (this.probing ??= this.probeOnce().finally(() => (this.probing = undefined)));
  }

  /** An answer to any other request meanwhile also shows that the store is there. */
  private async probeOnce(): Promise<void> {
    const { answers } = this;
    this.failure = await this.probe().then(
      () => undefined,
      (error: Error) => (this.isSilence(error) && this.answers === answers ? error : undefined),
    );
  }
}

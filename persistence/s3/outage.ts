import { setTimeout as sleep } from 'node:timers/promises';

/** How long an operation waits to learn whether the store is back. */
const PATIENCE_MS = 500;

/** Once a store has gone silent, operations fail quickly instead of each waiting out its own timeouts. */
export class Outage {
  private failure: Error | undefined;
  private probing: Promise<void> | undefined;

  constructor(
    private readonly probe: () => Promise<unknown>,
    /** Whether an error means that no answer came. */
    private readonly isSilence: (error: unknown) => boolean,
  ) {}

  async guard<T>(operation: () => Promise<T>): Promise<T> {
    if (this.failure) await Promise.race([(this.probing ??= this.checkStore()), sleep(PATIENCE_MS)]);
    if (this.failure) throw this.failure;
    try {
      return await operation();
    } catch (error) {
      if (this.isSilence(error)) this.failure = error as Error;
      throw error;
    }
  }

  private async checkStore(): Promise<void> {
    this.failure = await this.probe().then(
      () => undefined,
      (error: Error) => (this.isSilence(error) ? error : undefined),
    );
    this.probing = undefined;
  }
}

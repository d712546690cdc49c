/**
 * When a request has to stop: at a time, or as soon as its client has gone. It applies only once there has been
 * progress, so every request gets somewhere.
 */
export class Deadline {
  private readonly end: number;
  private applies = false;

  constructor(
    milliseconds: number,
    private readonly isAbandoned: () => boolean = () => false,
  ) {
    this.end = performance.now() + milliseconds;
  }

  noteProgress(): void {
    this.applies = true;
  }

  get hasPassed(): boolean {
    return this.applies && (performance.now() >= this.end || this.isAbandoned());
  }

  /** Waits for `work`, but no longer than the deadline. */
  async race(work: Promise<unknown>): Promise<void> {
    if (!this.applies || this.end === Infinity) return void (await work);
    let timer: NodeJS.Timeout | undefined;
    const expiry = new Promise((resolve) => (timer = setTimeout(resolve, Math.ceil(this.end - performance.now()))));
    await Promise.race([work, expiry]).finally(() => clearTimeout(timer));
  }
}

import { createHash } from 'node:crypto';

/** Seeded choices. Each client has a stream of its own, so timing cannot change what it draws. */
export class Random {
  private draws = 0;

  constructor(
    private readonly seed: number,
    private readonly stream: string,
  ) {}

  /** From `least` to `most`, both included. */
  between(least: number, most: number): number {
    const digest = createHash('sha256').update(`${this.seed} ${this.stream} ${this.draws++}`).digest();
    return least + (digest.readUInt32LE() % (most - least + 1));
  }

  oneIn(count: number): boolean {
    return this.between(1, count) === 1;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)];
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const rest = [...items];
    return items.map(() => rest.splice(this.between(0, rest.length - 1), 1)[0]);
  }
}

import { type Client, parsed, type Reply } from './client.js';
import { PAGED } from './dataset.js';
import { type Journal, type Period, since } from './journal.js';
import type { Random } from './random.js';

export type QueryName = keyof typeof PAGED;
export const QUERY_NAMES = Object.keys(PAGED) as QueryName[];

/** A page, or the body of a 303. */
interface Page {
  readonly data?: unknown[];
  readonly next_cursor: string | null;
}

function request(client: Client, sql: string, cursor: string | null, limit: number, waitMs: number): Promise<Reply> {
  const options = `limit=${limit}&wait_ms=${waitMs}&shape=arrays`;
  return cursor ? client.send(`/v1/cursors/${cursor}?${options}`) : client.post(`/v1/query?${options}`, { sql });
}

/** Each row as JSON text. */
export async function allRows(client: Client, sql: string): Promise<string[]> {
  const pages: string[][] = [];
  let cursor: string | null = null;
  do {
    const page: Page = parsed(await request(client, sql, cursor, 100_000, 25_000), 200, 303);
    pages.push((page.data ?? []).map((row) => JSON.stringify(row)));
    cursor = page.next_cursor;
  } while (cursor);
  return pages.flat();
}

/** A cursor that compares each row with that of the undisturbed run. */
export class CheckedCursor {
  state: 'open' | 'finished' | 'lost' = 'open';
  private token: string | null = null;
  private row = 0;
  private opening: Period | undefined;

  constructor(
    private readonly client: Client,
    private readonly journal: Journal,
    private readonly name: QueryName,
    private readonly expected: readonly string[],
  ) {}

  async fetch(limit: number, waitMs = 25_000): Promise<void> {
    const { journal, name, expected } = this;
    const start = performance.now();
    const reply = await request(this.client, PAGED[name], this.token, limit, waitMs);
    this.opening ??= since(start);
    if (reply.status === 410) {
      if (!journal.inEffect(this.opening).has('unreplicated'))
        throw new Error(`a ${name} cursor is gone, but no failover lost its opening`);
      journal.count('cursors lost with a failover (410)');
      this.state = 'lost';
      return;
    }
    const { data = [], next_cursor } = parsed<Page>(reply, 200, 303);
    for (const row of data) {
      const [got, wanted] = [JSON.stringify(row), expected[this.row]];
      if (got !== wanted) throw new Error(`wrong rows: row ${this.row} of the ${name} is ${got}, not ${wanted}`);
      this.row++;
    }
    journal.count(reply.status === 200 ? 'pages' : 'deadlines before a row (303)');
    journal.count('rows paged', data.length);
    if (next_cursor) {
      this.token = next_cursor;
      return;
    }
    if (this.row < expected.length)
      throw new Error(`wrong rows: the ${name} ends at ${this.row} of ${expected.length}`);
    journal.count(`cursors finished: ${name}`);
    this.state = 'finished';
  }

  /** Reads to the end, with page sizes and deadlines that keep changing, and closes the cursor. */
  async finish(random: Random): Promise<void> {
    while (this.state === 'open')
      await this.fetch(random.between(1, random.pick([10, 1000, 5000, 10_000])), random.pick([0, 20, 200, 2000]));
    if (!this.token) return;
    const { status } = await this.client.send(`/v1/cursors/${this.token}`, { method: 'DELETE' });
    if (status !== 204) throw new Error(`closing a cursor gave ${status}`);
  }
}

import { randomUUID } from 'node:crypto';
import { type Client, parsed } from './client.js';
import { type Journal, type Period, since } from './journal.js';
import { allRows } from './paging.js';
import type { Random } from './random.js';

/** Each writer has so many ids of its own, which alternate with the others' so that they share segments. */
const IDS = 3000;
/** Cursors that each writer leaves open until their snapshot is no longer retained. */
const PARKED = 3;
/** So long after that, a collector has deleted whatever it takes to be free. */
const COLLECTED_MS = 12_000;

interface Parked {
  readonly token: string;
  readonly snapshot: number;
  readonly opening: Period;
  readonly rest: readonly string[];
  expiredAt?: number;
}

function checkSame(what: string, rows: readonly string[], expected: readonly string[]): void {
  const at = [...rows, undefined].findIndex((row, place) => row !== expected[place]);
  if (at >= 0) throw new Error(`wrong rows: row ${at} of ${what} is ${rows[at]}, not ${expected[at]}`);
}

/** One writer's rows of a clustered table, which it updates, deletes and upserts, and what they must be. */
export class Accounts {
  private readonly balances = new Map<number, number>();
  private readonly parked: Parked[] = [];

  private constructor(
    private readonly client: Client,
    private readonly journal: Journal,
    private readonly owner: number,
    private readonly owners: number,
  ) {}

  static async create(client: Client, journal: Journal, owners: number): Promise<Accounts[]> {
    const sql = `CREATE TABLE accounts (id integer PRIMARY KEY, owner integer, balance bigint);
      CLUSTER accounts USING accounts_pkey`;
    parsed(await client.post('/v1/statements', { sql }, { 'Idempotency-Key': 'accounts' }), 200);
    return Array.from({ length: owners }, (_, owner) => new Accounts(client, journal, owner, owners));
  }

  async act(random: Random): Promise<void> {
    await this.write(random);
    if (this.parked.length < PARKED && this.balances.size > 1 && random.oneIn(10)) await this.park();
    const oldest = this.parked.at(0);
    if (!oldest) return;
    if (oldest.expiredAt === undefined && (await this.hasExpired(oldest.snapshot)))
      oldest.expiredAt = performance.now();
    if (performance.now() - (oldest.expiredAt ?? Infinity) < COLLECTED_MS) return;
    this.parked.shift();
    if (await this.finish(oldest)) this.journal.count('cursors read beyond the horizon');
  }

  async verify(): Promise<void> {
    for (const cursor of this.parked.splice(0)) await this.finish(cursor);
    checkSame('the accounts', await allRows(this.client, this.query), this.expected());
    this.journal.count('changed rows found right', this.balances.size);
  }

  private get query(): string {
    return `SELECT id, balance FROM accounts WHERE owner = ${this.owner} ORDER BY id`;
  }

  private expected(): string[] {
    return [...this.balances].sort(([a], [b]) => a - b).map((row) => JSON.stringify(row));
  }

  private async write(random: Random): Promise<void> {
    const { client, balances, owner } = this;
    const [first, amount] = [random.between(0, IDS), random.between(1, 99)];
    const ids = Array.from(
      { length: random.between(1, random.pick([3, 1500])) },
      (_, at) => (first + at) * this.owners + owner,
    );
    const present = ids.filter((id) => balances.has(id));
    const rows = ids.map((id) => `${id},${owner},${amount}`);
    const where = `WHERE owner = ${owner} AND id BETWEEN ${ids[0]} AND ${ids[ids.length - 1]}`;
    const headers = { 'Idempotency-Key': randomUUID() };
    const run = async (sql: string, count: number) => {
      const reply = await client.post('/v1/statements', { sql }, headers);
      const [{ row_count: changed }] = parsed<{ results: { row_count: number }[] }>(reply, 200).results;
      if (changed !== count) throw new Error(`${sql.slice(0, 100)} changed ${changed} rows, not ${count}`);
    };
    const credit = (id: number) => balances.set(id, (balances.get(id) ?? 0) + amount);
    const kind = random.pick(['UPDATEs', 'DELETEs', 'upserts'] as const);
    if (kind === 'UPDATEs') {
      await run(`UPDATE accounts SET balance = balance + ${amount} ${where}`, present.length);
      present.forEach(credit);
    } else if (kind === 'DELETEs') {
      await run(`DELETE FROM accounts ${where}`, present.length);
      for (const id of present) balances.delete(id);
    } else if (random.oneIn(2)) {
      const onConflict = 'ON CONFLICT (id) DO UPDATE SET balance = accounts.balance + excluded.balance';
      await run(`INSERT INTO accounts VALUES (${rows.join('),(')}) ${onConflict}`, ids.length);
      ids.forEach(credit);
    } else {
      const body = `id,owner,balance\n${rows.join('\n')}\n`;
      parsed(
        await client.send('/v1/tables/accounts/rows?format=csv&mode=upsert', { method: 'POST', headers, body }),
        200,
      );
      for (const id of ids) balances.set(id, amount);
    }
    this.journal.count(`writes: ${kind}`);
  }

  private async park(): Promise<void> {
    const start = performance.now();
    const reply = await this.client.post('/v1/query?limit=1&shape=arrays', { sql: this.query });
    const { next_cursor: token, snapshot } = parsed<{ next_cursor: string; snapshot: number }>(reply, 200);
    this.parked.push({ token, snapshot, opening: since(start), rest: this.expected().slice(1) });
  }

  private async hasExpired(snapshot: number): Promise<boolean> {
    return (await this.client.post('/v1/query', { sql: 'SELECT 1', snapshot })).status === 400;
  }

  /** False if the cursor was lost with a failover. */
  private async finish({ token, opening, rest }: Parked): Promise<boolean> {
    const reply = await this.client.send(`/v1/cursors/${token}?limit=100000&shape=arrays`);
    if (reply.status === 410 && this.journal.inEffect(opening).has('unreplicated')) return false;
    const rows = parsed<{ data: unknown[] }>(reply, 200).data.map((row) => JSON.stringify(row));
    checkSame('an old cursor on the accounts', rows, rest);
    await this.client.send(`/v1/cursors/${token}`, { method: 'DELETE' });
    return true;
  }
}

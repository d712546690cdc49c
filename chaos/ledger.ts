import { type Client, parsed } from './client.js';
import type { Journal } from './journal.js';
import { allRows } from './paging.js';
import type { Random } from './random.js';

/** A table that takes numbered writes, and the rows that it must hold. */
export class Ledger {
  private readonly acknowledged = new Set<string>();
  private writes = 0;

  private constructor(
    private readonly client: Client,
    private readonly journal: Journal,
  ) {}

  static async create(client: Client, journal: Journal): Promise<Ledger> {
    parsed(await client.post('/v1/statements', { sql: 'CREATE TABLE ledger (entry integer, item integer)' }), 200);
    return new Ledger(client, journal);
  }

  /** One INSERT or load. Some are sent twice at once, and both must get the same answer. */
  async write(random: Random): Promise<void> {
    const { client } = this;
    const entry = this.writes++;
    const isLoad = random.oneIn(3);
    const rows = Array.from({ length: random.between(1, isLoad ? 800 : 5) }, (_, item) => `${entry},${item}`);
    const headers = { 'Idempotency-Key': `entry-${entry}` };
    const body = `entry,item\n${rows.join('\n')}\n`;
    const send = async () => {
      const reply = await (isLoad
        ? client.send('/v1/tables/ledger/rows?format=csv', { method: 'POST', headers, body })
        : client.post('/v1/statements', { sql: `INSERT INTO ledger VALUES (${rows.join('),(')})` }, headers));
      return parsed<{ snapshot: number }>(reply, 200).snapshot;
    };
    const snapshots = await Promise.all(random.oneIn(4) ? [send(), send()] : [send()]);
    if (new Set(snapshots).size > 1) throw new Error(`write ${entry} was committed as ${snapshots.join(' and ')}`);
    for (const row of rows) this.acknowledged.add(`[${row}]`);
    this.journal.count(isLoad ? 'writes: loads' : 'writes: INSERTs');
  }

  /** Every write is retried until it is acknowledged, so the table holds those rows once each, and no others. */
  async verify(): Promise<void> {
    const unseen = new Set(this.acknowledged);
    for (const row of await allRows(this.client, 'TABLE ledger'))
      if (!unseen.delete(row)) throw new Error(`the written row ${row} is there more often than it was written`);
    if (unseen.size > 0) throw new Error(`${unseen.size} acknowledged rows are lost, such as ${[...unseen][0]}`);
    this.journal.count('written rows found exactly once', this.acknowledged.size);
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import { DuckDBInstance } from '@duckdb/node-api';
import { Accounts } from './accounts.js';
import type { Client } from './client.js';
import { loadDataset, PAGED } from './dataset.js';
import { EXPORT_KINDS, exportFile, type ExportKind, labelOf } from './exporting.js';
import type { Journal } from './journal.js';
import { Ledger } from './ledger.js';
import { allRows, CheckedCursor, QUERY_NAMES, type QueryName } from './paging.js';
import { Random } from './random.js';
import { readBack } from './read-back.js';

/** The clients, and the undisturbed results that they compare theirs with. */
export class Workload {
  private constructor(
    private readonly client: Client,
    private readonly journal: Journal,
    private readonly ledger: Ledger,
    private readonly rows: ReadonlyMap<QueryName, string[]>,
    private readonly files: ReadonlyMap<ExportKind, Buffer>,
  ) {}

  /** Loads the tables and makes the undisturbed run. DuckDB reads its files, which all later ones must equal. */
  static async prepare(client: Client, journal: Journal, folder: string): Promise<Workload> {
    const settings = { threads: '1', autoinstall_known_extensions: 'false' };
    const duck = await (await DuckDBInstance.create(':memory:', settings)).connect();
    await loadDataset(client, duck, folder);
    const [rows, files] = await Promise.all([
      Promise.all(QUERY_NAMES.map(async (name) => [name, await allRows(client, PAGED[name])] as const)),
      Promise.all(EXPORT_KINDS.map(async (kind) => [kind, await exportFile(client, kind)] as const)),
    ]);
    for (const [kind, bytes] of files)
      journal.count(`rows read back by DuckDB: ${kind.format}`, await readBack(duck, folder, kind, bytes));
    duck.closeSync();
    return new Workload(client, journal, await Ledger.create(client, journal), new Map(rows), new Map(files));
  }

  cursor(name: QueryName): CheckedCursor {
    return new CheckedCursor(this.client, this.journal, name, this.rows.get(name) ?? []);
  }

  /** Keeps the clients busy until `stop`, lets each finish what it has begun, and checks the writes. */
  async run(seed: number, stop: AbortSignal): Promise<void> {
    const repeat = async (name: string, work: (random: Random) => Promise<void>) => {
      const random = new Random(seed, name);
      while (!stop.aborted) {
        await work(random);
        await sleep(random.between(0, 400));
      }
    };
    const accounts = await Accounts.create(this.client, this.journal, 2);
    await Promise.all([
      ...accounts.map((own, at) => repeat(`accounts ${at}`, (random) => own.act(random))),
      ...QUERY_NAMES.map((name) => repeat(name, (random) => this.cursor(name).finish(random))),
      ...EXPORT_KINDS.map((kind) => repeat(labelOf(kind), () => this.export(kind))),
      ...[1, 2].map((at) => repeat(`writer ${at}`, (random) => this.ledger.write(random))),
    ]);
    await this.ledger.verify();
    for (const own of accounts) await own.verify();
  }

  private async export(kind: ExportKind): Promise<void> {
    const bytes = await exportFile(this.client, kind);
    if (!this.files.get(kind)?.equals(bytes)) throw new Error(`${labelOf(kind)} differs from the undisturbed export`);
    this.journal.count(`exports equal: ${labelOf(kind)}`);
  }
}

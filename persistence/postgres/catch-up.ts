import { requireTable } from '../../src/storage/snapshot.js';
import type { Draft } from '../../src/tables/draft.js';
import { PendingChanges } from '../../src/tables/pending-changes.js';
import type { CopiedTable } from '../../src/tables/sync/ledger.js';
import type { Cell, ChangeSink } from '../../src/tables/sync/net-changes.js';
import { batchOfPrinted } from '../../src/tables/sync/printed-rows.js';
import { MessageSpool } from '../../src/tables/sync/spool.js';
import { quoteName, quoteText } from './connection.js';
import { copiedRanges, type Copying, START } from './copy-ranges.js';
import { LogStream } from './log-stream.js';
import type { Relation } from './pgoutput.js';
import { identityIndex, replay, TableReplay } from './replay.js';
import { detailsOf, type Mark, type Session } from './session.js';
import { formatLsn, type Lsn, parseLsn } from './slot.js';
import type { SourceSnapshot } from './source-snapshot.js';

const KEYS_PER_QUERY = 5000;

/**
 * Brings a partly copied table up to a later snapshot. The log does not say in which block a row lies, but a row that it
 * never names has stayed in its place. So the named rows are deleted, and read again if they now lie before the mark.
 * Without a key that cannot be done, and the table starts again.
 */
class Refetch implements ChangeSink {
  /** In the order of their last changes: the source may take two spellings for one key, and the last one stands. */
  private readonly keys = new Map<string, string[]>();
  private isVoid: boolean;
  private readonly positions: readonly number[];

  constructor(
    private readonly session: Session,
    private readonly snapshot: SourceSnapshot,
    private readonly draft: Draft,
    private readonly copying: Copying,
    private readonly marks: Map<string, Mark>,
  ) {
    this.positions = identityIndex(copying.staged, copying.table)?.keys.map(({ column }) => column) ?? [];
    this.isVoid = this.positions.length === 0;
  }

  insert(row: readonly Cell[]): void {
    const key = this.positions.map((position) => row[position] as string);
    const text = JSON.stringify(key);
    this.keys.delete(text);
    this.keys.set(text, key);
  }

  update(old: readonly Cell[], row: Cell[]): void {
    this.insert(old);
    this.insert(row.map((cell, at) => cell ?? old[at]));
  }

  delete(old: readonly Cell[]): void {
    this.insert(old);
  }

  truncate(): void {
    this.isVoid = true;
  }

  async apply(): Promise<void> {
    const { name } = this.copying.staged;
    if (this.isVoid) {
      const pending = this.pending();
      pending.deleteAll();
      await pending.apply();
      this.marks.set(name, START);
      return;
    }
    const keys = [...this.keys.values()];
    for (let at = 0; at < keys.length; at += KEYS_PER_QUERY)
      await this.refetch(keys.slice(at, at + KEYS_PER_QUERY), this.marks.get(name) ?? START);
  }

  private pending(): PendingChanges {
    const { draft } = this;
    return new PendingChanges(
      this.session.ledger.environment,
      draft,
      requireTable(draft.snapshot, this.copying.staged.name),
    );
  }

  private async refetch(keys: readonly string[][], mark: Mark): Promise<void> {
    const { staged, table } = this.copying;
    const pending = this.pending();
    pending.updatesOnly([]);
    const keyColumns = this.positions.map((position) => staged.columns[position]);
    await pending.deleteKeys(batchOfPrinted(keyColumns, keys), identityIndex(staged, table));
    const typeNames = this.positions.map((position) => table.columns[position].typeName);
    const values = keys.map((key) => `(${key.map((text, at) => `${quoteText(text)}::${typeNames[at]}`).join()})`);
    const condition = `(${keyColumns.map(({ name }) => quoteName(name)).join()}) IN (VALUES ${values.join()})`;
    for (const range of copiedRanges(table, mark))
      pending.adopt(await this.snapshot.copy(staged, `${range} AND ${condition}`));
    await pending.apply();
  }
}

/** Brings all that an interrupted first copy has kept up to the snapshot from which the rest will be read. */
export async function catchUp(
  session: Session,
  slot: string,
  snapshot: SourceSnapshot,
  end: Lsn,
  tables: readonly Copying[],
): Promise<void> {
  const { source, ledger, tuning } = session;
  const { environment } = ledger;
  const stream = new LogStream(await source.connect('replication'), slot, parseLsn(ledger.sync.position ?? ''), end);
  let relations = new Map<number, Relation>();
  try {
    do {
      const spool = new MessageSpool(environment.runtime.blobs, tuning.chunkBytes);
      const [described, dueAt] = [relations, performance.now() + 1000];
      await stream.read(spool, dueAt, dueAt);
      await ledger.commit(async (draft) => {
        const marks = new Map(Object.entries(detailsOf(session).unfinished ?? {}));
        const replays = tables.flatMap((copying) => {
          const staged = requireTable(draft.snapshot, copying.staged.name) as CopiedTable;
          const mark = marks.get(staged.name);
          if (mark?.part === 0 && mark.block === 0) return [];
          const openSink = mark && (() => new Refetch(session, snapshot, draft, copying, marks));
          return new TableReplay(environment, draft, staged, undefined, openSink);
        });
        relations = await replay(spool, replays, described, true);
        const details = { ...detailsOf(session), unfinished: Object.fromEntries(marks) };
        return { position: formatLsn(stream.position), syncedAt: snapshot.time, details };
      });
      stream.acknowledge(stream.position);
      await spool.discard();
    } while (!stream.isAtEnd);
  } finally {
    stream.close();
  }
}

import { isSameRecord } from '../../src/storage/table.js';
import { type CopiedTable, tablesOf } from '../../src/tables/sync/ledger.js';
import { MessageSpool } from '../../src/tables/sync/spool.js';
import { writeHeartbeat } from '../../src/tables/sync/status.js';
import type { Snapshot } from '../../src/storage/snapshot.js';
import { CATALOG_STAMP, describeTables, type Following } from './catalog.js';
import { type Drift, driftOf } from './drift.js';
import { LogStream } from './log-stream.js';
import type { Relation } from './pgoutput.js';
import { replay, sourceOf, TableReplay } from './replay.js';
import type { Session } from './session.js';
import { formatLsn, type Lsn, parseLsn } from './slot.js';

const HEARTBEAT_MS = 1000;

/** While only other tables change, the position is committed after so much log or time, so that the source can let go. */
const IDLE_BYTES = 16n * 2n ** 20n;
const IDLE_MS = 60_000;

/** The source at one moment. */
interface Probe {
  readonly time: number;
  readonly end: Lsn;
  readonly retainedBytes?: number;
}

const PROBE_QUERY = `
  SELECT ${CATALOG_STAMP} AS stamp, now() AS time, pg_current_wal_flush_lsn() AS end,
    (SELECT (pg_current_wal_lsn() - restart_lsn)::float8 FROM pg_replication_slots WHERE slot_name = $2) AS retained`;

/** Taking a transaction id causes a commit, without which the log might not be flushed that far for a long time. */
const END_QUERY = 'SELECT pg_current_wal_insert_lsn() AS end, pg_current_xact_id()';

/** Applies the source's transactions to a published copy, batch by batch. */
export class Follower {
  private relations = new Map<number, Relation>();
  private watched: number[] = [];
  private stamp: string | undefined;
  /** By the oid of each table that is not as it is remembered. */
  private drifts = new Map<number, Drift>();
  /** A position by which the log has passed all that the drifts show. */
  private driftEnd = 0n;
  /** The oldest probe that the log has not reached. */
  private awaited: Probe | undefined;
  private readonly heartbeatMs: number;
  private syncedAt: number;
  private committedAt = -Infinity;
  private beatAt = -Infinity;

  constructor(
    private readonly session: Session,
    private readonly following: Following,
  ) {
    this.heartbeatMs = Math.min(HEARTBEAT_MS, 5 * session.tuning.intervalMs);
    this.syncedAt = session.ledger.sync.syncedAt;
  }

  /** Ends only by throwing. `onProgress` follows each round that went well. */
  async run(onProgress: () => void): Promise<never> {
    const { source, ledger, tuning } = this.session;
    const start = parseLsn(ledger.sync.position ?? '');
    await this.probe();
    const stream = new LogStream(await source.connect('replication'), this.following.slot, start);
    // A source that shuts down ends its ordinary connections, and then waits for as long as this one has not acknowledged all.
    this.session.control.onLoss(() => stream.close());
    try {
      for (let began = -Infinity; ;) {
        const spool = new MessageSpool(ledger.environment.runtime.blobs, tuning.chunkBytes);
        try {
          await stream.read(spool, began + tuning.intervalMs, performance.now() + this.heartbeatMs);
          began = performance.now();
          await this.round(stream, spool);
        } finally {
          await spool.discard();
        }
        onProgress();
      }
    } finally {
      stream.close();
    }
  }

  private followedIn(snapshot: Snapshot): CopiedTable[] {
    const { name, run } = this.session.ledger.sync;
    return tablesOf(snapshot, name).filter(({ origin }) => origin.run === run);
  }

  private async round(stream: LogStream, spool: MessageSpool): Promise<void> {
    const { ledger } = this.session;
    const { position } = stream;
    // The catalog is read after the changes, so none of them is applied that came after DDL which cannot be followed.
    const probe = await this.probe();
    const reached = [this.awaited, probe].filter((each) => each && each.end <= position).at(-1);
    this.awaited = this.awaited && this.awaited.end > position ? this.awaited : probe;
    const syncedAt = Math.max(
      this.syncedAt,
      stream.committedAt,
      reached && position >= this.driftEnd ? reached.time : 0,
    );

    const passed = position - parseLsn(ledger.sync.position ?? '');
    const isIdleCommitDue = passed >= IDLE_BYTES || performance.now() - this.committedAt >= IDLE_MS;
    if (!spool.isEmpty || this.drifts.size > 0 || (passed > 0n && isIdleCommitDue)) {
      await this.commit(spool, position, syncedAt);
      stream.acknowledge(position);
    }
    this.syncedAt = syncedAt;
    if (performance.now() - this.beatAt < this.heartbeatMs * 0.9) return;
    this.beatAt = performance.now();
    await writeHeartbeat(ledger.environment.runtime.blobs, ledger.sync.run, {
      syncedAt,
      retainedBytes: probe.retainedBytes,
    });
  }

  private async commit(spool: MessageSpool, position: Lsn, syncedAt: number): Promise<void> {
    const { ledger } = this.session;
    const described = this.relations;
    await ledger.commit(async (draft) => {
      const tables = this.followedIn(draft.snapshot).map(
        (table) => new TableReplay(ledger.environment, draft, table, this.drifts.get(sourceOf(table).oid)),
      );
      this.relations = await replay(spool, tables, described);
      for (const table of tables) if (this.drifts.has(table.source.oid)) await table.finish(position >= this.driftEnd);
      return { position: formatLsn(position), syncedAt };
    });
    this.committedAt = performance.now();
    // What is left of the drifts is found again.
    if (this.drifts.size > 0) this.stamp = undefined;
  }

  private async probe(): Promise<Probe> {
    const { stamp, time, end, retained } = await this.session.control.row<{
      stamp: string;
      time: Date;
      end: string;
      retained: number | null;
    }>(PROBE_QUERY, [this.watched, this.following.slot]);
    const { watched } = this;
    if (stamp !== this.stamp) await this.findDrifts();
    this.stamp = isSameRecord(watched, this.watched) ? stamp : undefined;
    return { time: time.getTime(), end: parseLsn(end), retainedBytes: retained ?? undefined };
  }

  private async findDrifts(): Promise<void> {
    const { control, ledger, observer } = this.session;
    const known = this.followedIn(await ledger.environment.runtime.catalog.latest()).map(sourceOf);
    const oids = known.map(({ oid }) => oid);
    await control.query('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
    const { tables, typeRelations } = await describeTables(control, oids, this.following);
    const drifts = new Map<number, Drift>();
    for (const table of known) {
      const drift = await driftOf(control, table, tables.get(table.oid));
      if (!isSameRecord(drift.table, table)) drifts.set(table.oid, drift);
    }
    await control.query('COMMIT');
    const isNew = (oid: number, number: number) =>
      !this.drifts.get(oid)?.additions.some(({ column }) => column.number === number);
    for (const [oid, { table, additions }] of drifts) {
      for (const { column } of additions.filter((each) => isNew(oid, each.column.number))) {
        observer.say(`Following the new column ${column.name} of ${table.name}${column.type ? '' : ', as text'}.`);
        this.driftEnd = parseLsn((await control.row<{ end: string }>(END_QUERY)).end);
      }
    }
    [this.drifts, this.watched] = [drifts, [...oids, ...typeRelations]];
  }
}

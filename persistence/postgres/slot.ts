import { createHash, randomBytes } from 'node:crypto';
import { type Following, PUBLISHES_GENERATED } from './catalog.js';
import type { Connection } from './connection.js';
import { RECOPY, Refusal } from './failures.js';
import { type Chosen, ownRows } from './selection.js';

/** A place in the source's log. */
export type Lsn = bigint;

export function parseLsn(text: string): Lsn {
  const [high, low] = text.split('/').map((half) => BigInt(`0x${half}`));
  return (high << 32n) | low;
}

export function formatLsn(lsn: Lsn): string {
  return `${(lsn >> 32n).toString(16)}/${(lsn & 0xffffffffn).toString(16)}`.toUpperCase();
}

/** Also the name of the publication. */
export function slotName(storeId: string, sync: string): string {
  return `dogear_${createHash('sha256').update(`${storeId} ${sync}`).digest('hex').slice(0, 16)}`;
}

/** Keeps other processes away for as long as the connection lasts. It only saves wasted work: the ledger is the fence. */
export async function tryLock(connection: Connection, slot: string): Promise<boolean> {
  const sql = 'SELECT pg_try_advisory_lock(hashtextextended($1, 0)) AS "isMine"';
  return (await connection.row<{ isMine: boolean }>(sql, [slot])).isMine;
}

/** The same, but it fails only after the lock timeout. */
export async function awaitLock(connection: Connection, slot: string): Promise<void> {
  await connection.query('SELECT pg_advisory_lock(hashtextextended($1, 0))', [slot]);
}

/** A sender that is still making the slot does not notice that its client has gone, and would finish it. */
export async function endSender(connection: Connection, slot: string): Promise<void> {
  const sql = 'SELECT pg_terminate_backend(active_pid, 10000) FROM pg_replication_slots WHERE slot_name = $1';
  await connection.query(sql, [slot]);
}

/** Says whether there was a slot. */
export async function dropSlot(connection: Connection, slot: string): Promise<boolean> {
  const sql = 'SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = $1';
  const dropped = await connection.rows(sql, [slot]);
  await connection.query(`DROP PUBLICATION IF EXISTS ${slot}`);
  return dropped.length > 0;
}

/** Partitions are published as themselves: through their root, the log would lack a TRUNCATE of one. */
export async function createPublication(
  connection: Connection,
  { slot, version }: Following,
  chosen: readonly Chosen[],
) {
  const options = version >= PUBLISHES_GENERATED ? 'WITH (publish_generated_columns = stored)' : '';
  const tables = chosen.map(({ table }) => ownRows(table));
  await connection.query(`CREATE PUBLICATION ${slot} FOR TABLE ${tables.join()} ${options}`);
}

/**
 * Makes the slot, or without a name one that ends with its connection. The snapshot has exactly the transactions that
 * committed before the position, and can be taken up until the connection is used again.
 */
export async function createSlot(replication: Connection, slot?: string) {
  const name = slot ?? `dogear_resume_${randomBytes(8).toString('hex')} TEMPORARY`;
  const made = await replication.row<{ consistent_point: string; snapshot_name: string }>(
    `CREATE_REPLICATION_SLOT ${name} LOGICAL pgoutput EXPORT_SNAPSHOT`,
  );
  return { position: parseLsn(made.consistent_point), snapshot: made.snapshot_name };
}

/** Refuses to go on unless the slot can give every change after the position. */
export async function checkSlot(connection: Connection, slot: string, position: Lsn): Promise<void> {
  const found = await connection.rows<{ isLost: boolean; confirmed: string; end: string }>(
    `SELECT wal_status = 'lost' OR restart_lsn IS NULL OR to_jsonb(s) ->> 'invalidation_reason' IS NOT NULL AS "isLost",
      confirmed_flush_lsn AS confirmed, pg_current_wal_lsn() AS end
    FROM pg_replication_slots s WHERE slot_name = $1`,
    [slot],
  );
  const refusal = (what: string) => new Refusal(`the replication slot ${slot} ${what}`, RECOPY);
  if (found.length === 0) throw refusal('is gone, as after a failover or a restore');
  const [{ isLost, confirmed, end }] = found;
  if (isLost) throw refusal('was invalidated, as when it retains more log than max_slot_wal_keep_size');
  if (parseLsn(confirmed) > position)
    throw refusal('is ahead of the copy: another reader used it, or the store was restored');
  if (parseLsn(end) < position) throw refusal('is behind the copy: the source was restored to an earlier time');
}

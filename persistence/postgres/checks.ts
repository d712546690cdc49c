import pg from 'pg';
import { quoted } from '../../src/types/errors.js';
import { isNamedBy, PUBLISHES_GENERATED, type TableFacts } from './catalog.js';
import type { Connection, Source } from './connection.js';
import { isPassing, Refusal } from './failures.js';
import { type Chosen, clusterColumns, type Selection } from './selection.js';

/** The first that can read a range of a table's blocks. */
const OLDEST_VERSION = 140_000;

export interface Server {
  /** Tells this database from any other, but not from its standbys. */
  readonly identity: string;
  readonly version: number;
}

export async function identify(connection: Connection): Promise<Server> {
  const server = await connection.row<Server>(`
    SELECT system_identifier || '/' || current_database() AS identity, current_setting('server_version_num')::int AS version
    FROM pg_control_system()`);
  if (server.version >= OLDEST_VERSION) return server;
  throw new Refusal('the source is older than PostgreSQL 14', 'Upgrade it, or load its tables from CSV files.');
}

function unless(isWell: unknown, fault: string): string[] {
  return isWell ? [] : [fault];
}

export function readingFaults(chosen: readonly Chosen[], { clusterBy }: Selection): string[] {
  const isUsed = (written: string) =>
    chosen.some(({ name, table }) => clusterColumns({ clusterBy: [written] }, name, table.columns).length > 0);
  const isOrdered = ({ name, table }: Chosen) =>
    clusterColumns(
      { clusterBy },
      name,
      table.columns.filter(({ type }) => /^json(\[|$)/.test(type?.name ?? '')),
    ).length === 0;
  return [
    ...clusterBy.flatMap((written) =>
      unless(isUsed(written), `no table has the column ${quoted(written)} of --cluster-by`),
    ),
    ...chosen.flatMap((each) => unless(isOrdered(each), `${quoted(each.name)} cannot be clustered by a json column`)),
    ...chosen.flatMap(({ table: { name, columns, isReadable, hidesRows } }) => [
      ...unless(columns.length > 0, `${name} has no columns: leave it out with --tables`),
      ...unless(isReadable, `the user may not read ${name}: GRANT SELECT on it, and USAGE on its schema`),
      ...unless(!hidesRows, `row security would hide rows of ${name}: ALTER ROLE ... BYPASSRLS`),
    ]),
  ];
}

/** Once a table is in a publication, the source itself refuses to update it if the log cannot name its rows. */
function tableFaults(table: TableFacts, version: number): string[] {
  const { name, kind, isOwned, parts, identity, leftOut } = table;
  if (kind !== 'r' && kind !== 'p') return [`${name} is no table, so it cannot be followed: leave it out`];
  const lacksColumns = version >= PUBLISHES_GENERATED && leftOut.length > 0;
  return [
    ...unless(isOwned, `only the owner of ${name} may publish it: GRANT the owning role to the user`),
    ...parts.flatMap((part) => [
      ...unless(part.isLogged, `${part.name} is unlogged or foreign: ALTER TABLE ... SET LOGGED, or leave it out`),
      ...unless(
        isNamedBy(part, identity),
        `${part.name} has no usable replica identity: give ${name} a primary key, or ALTER TABLE ${part.name} REPLICA IDENTITY FULL`,
      ),
      ...unless(
        part.identity !== 'all' || !lacksColumns,
        `${part.name} has REPLICA IDENTITY FULL and a virtual column: use its primary key as its replica identity`,
      ),
    ]),
  ];
}

interface Settings {
  readonly isLogical: boolean;
  readonly isPrimary: boolean;
  readonly hasSlot: boolean;
  readonly mayCreate: boolean;
}

async function replicationFaults(source: Source): Promise<string[]> {
  try {
    (await source.connect('replication')).close();
    return [];
  } catch (error) {
    if (!(error instanceof pg.DatabaseError) || (isPassing(error) && error.code !== '53300')) throw error;
    return [
      `${error.message}: the user needs ALTER ROLE ... REPLICATION, and the server a free one of max_wal_senders`,
    ];
  }
}

export async function followingFaults(
  source: Source,
  connection: Connection,
  chosen: readonly Chosen[],
  { slot, version }: { readonly slot: string; readonly version: number },
): Promise<string[]> {
  const { isLogical, isPrimary, hasSlot, mayCreate } = await connection.row<Settings>(
    `SELECT current_setting('wal_level') = 'logical' AS "isLogical", NOT pg_is_in_recovery() AS "isPrimary",
      has_database_privilege(current_database(), 'CREATE') AS "mayCreate",
      (SELECT count(*) FROM pg_replication_slots WHERE slot_name <> $1) < current_setting('max_replication_slots')::int AS "hasSlot"`,
    [slot],
  );
  return [
    ...unless(isLogical, 'wal_level is not logical: ALTER SYSTEM SET wal_level = logical, and restart the server'),
    ...unless(isPrimary, 'the source is a standby: follow its primary'),
    ...unless(hasSlot, 'no replication slot is free: raise max_replication_slots'),
    ...unless(mayCreate, 'the user may not make a publication: GRANT CREATE ON DATABASE'),
    ...(await replicationFaults(source)),
    ...chosen.flatMap(({ table }) => tableFaults(table, version)),
  ];
}

export function refuseFaults(faults: readonly string[]): void {
  if (faults.length === 0) return;
  const list = faults.map((fault) => `\n  - ${fault}`).join('');
  throw new Refusal('the source is not ready, and nothing was created on it', `Mend this first:${list}`);
}

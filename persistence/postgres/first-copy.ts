import { randomUUID } from 'node:crypto';
import { isSameRecord, rowCount } from '../../src/storage/table.js';
import { checkRelation, Draft } from '../../src/tables/draft.js';
import { changeOrigin, type CopiedTable, tablesOf } from '../../src/tables/sync/ledger.js';
import { type Blueprint, dropStaged, publish, release, replacedTable, stage } from '../../src/tables/sync/staging.js';
import { removeHeartbeat } from '../../src/tables/sync/status.js';
import { remembered, type SourceTable } from './catalog.js';
import { catchUp } from './catch-up.js';
import { followingFaults, readingFaults, refuseFaults } from './checks.js';
import { type Copying, copyRanges, hasRanges, START } from './copy-ranges.js';
import { cannotFollow } from './drift.js';
import { columnFor, sourceOf } from './replay.js';
import {
  chooseTables,
  type Chosen,
  clusterColumns,
  describeChosen,
  describeQuery,
  notesOn,
  type Selection,
  withOddArraysAsText,
} from './selection.js';
import { detailsOf, type Session } from './session.js';
import { createPublication, createSlot, dropSlot, formatLsn } from './slot.js';
import { SourceSnapshot } from './source-snapshot.js';

const QUIET_WAIT_MS = 2000;

function blueprintOf({ ledger, following }: Session, run: string, { name, table }: Chosen): Blueprint {
  const { primaryKey, identity } = table;
  return {
    name,
    columns: table.columns.map(columnFor),
    keys: [
      ...(primaryKey ? [{ columns: primaryKey, isPrimary: true }] : []),
      ...(identity && !isSameRecord(identity, primaryKey) ? [{ columns: identity, isPrimary: false }] : []),
    ],
    origin: { sync: ledger.name, run, syncedAt: 0, ...(following && { isFollowed: true, details: remembered(table) }) },
  };
}

function rehearsalOf({ ledger }: Session, { base }: Pick<Draft, 'base'>): Draft {
  return new Draft(ledger.environment.runtime.blobs, base);
}

/** A snapshot at a known position, from the sync's own slot or else from a temporary one. */
async function openAtSlot({ source, ledger, observer }: Session, slot?: string) {
  const replication = await source.connect('replication');
  const explain = () => observer.say('Waiting for the transactions that are open on the source to end.');
  const timer = setTimeout(explain, QUIET_WAIT_MS);
  const { position, snapshot: exported } = await createSlot(replication, slot).finally(() => clearTimeout(timer));
  const snapshot = await SourceSnapshot.open(source, ledger.environment, exported);
  replication.close();
  return { snapshot, position };
}

/** Locks the tables, and describes them and the queries as the snapshot has them. */
async function describeAt(
  session: Session,
  snapshot: SourceSnapshot,
  names: Map<number, string>,
  queries: readonly string[],
) {
  const { connection } = snapshot;
  const described = await describeChosen(connection, names, session.following);
  await snapshot.lock(described.map(({ table }) => table));
  for (const query of queries) described.push(await describeQuery(connection, query));
  const chosen: Chosen[] = [];
  for (const { name, table } of described) chosen.push({ name, table: await withOddArraysAsText(connection, table) });
  for (const note of chosen.flatMap(notesOn)) session.observer.say(`Note: ${note}.`);
  return chosen;
}

/** Refuses all that can be refused before anything is made, on the source or here. */
async function check(session: Session, selection: Selection): Promise<Chosen[]> {
  const { source, control, ledger, following } = session;
  const chosen = await describeChosen(control, await chooseTables(control, selection), following);
  const all = [...chosen];
  for (const query of selection.queries) all.push(await describeQuery(control, query));
  refuseFaults([
    ...readingFaults(all, selection),
    ...(following ? await followingFaults(source, control, chosen, following) : []),
  ]);
  const rehearsal = rehearsalOf(session, { base: await ledger.environment.runtime.catalog.latest() });
  for (const { name, table } of all) {
    checkRelation(name, table.columns.map(columnFor));
    replacedTable(rehearsal, name, ledger.name);
  }
  return chosen;
}

async function finish(session: Session, snapshot: SourceSnapshot, tables: readonly Copying[]): Promise<void> {
  const { ledger, observer } = session;
  await copyRanges(session, snapshot, tables);
  snapshot.close();
  const { selection } = detailsOf(session);
  const { run, syncedAt } = ledger.sync;
  let lines: string[] = [];
  await ledger.commit(async (draft) => {
    lines = [];
    for (const staged of tablesOf(draft.snapshot, ledger.name)) {
      const name = staged.origin.stagedFor;
      if (name === undefined) continue;
      const clusterBy = clusterColumns(selection, name, staged.columns);
      const notes = await publish(ledger.environment, draft, staged, { clusterBy, syncedAt });
      lines.push(
        `Table ${name}: ${rowCount(staged).toLocaleString('en-US')} rows`,
        ...notes.map((note) => `Note: ${note}.`),
      );
    }
    for (const { name, origin } of tablesOf(draft.snapshot, ledger.name))
      if (origin.run !== run) lines.push(`Note: ${name} is from an earlier copy, and stays as it was.`);
    release(draft, ledger.name, run);
    return { details: { selection } };
  });
  for (const line of lines) observer.say(line);
}

/** Begins a new run, and publishes its tables. Until then the earlier copy is served. `onBegun` follows the first commit. */
export async function copyAfresh(session: Session, selection: Selection, onBegun: () => void): Promise<void> {
  const { source, control, server, ledger, following } = session;
  const checked = await check(session, selection);
  if (following) {
    await dropSlot(control, following.slot);
    await createPublication(control, following, checked);
  }
  const { snapshot, position } = following
    ? await openAtSlot(session, following.slot)
    : { snapshot: await SourceSnapshot.open(source, ledger.environment), position: undefined };
  const names = new Map(checked.map(({ name, table }) => [table.oid, name]));
  const chosen = await describeAt(session, snapshot, names, selection.queries);

  const run = randomUUID();
  let tables: Copying[] = [];
  let earlierRun: string | undefined;
  await ledger.commit((draft) => {
    const earlier = draft.base.syncs?.get(ledger.name);
    earlierRun = earlier?.run;
    dropStaged(draft, ledger.name);
    for (const table of tablesOf(draft.snapshot, ledger.name))
      if (table.origin.isFollowed && table.origin.run === earlier?.run)
        changeOrigin(draft, table, { syncedAt: earlier.syncedAt });
    const rehearsal = rehearsalOf(session, draft);
    tables = chosen.map((each) => ({
      table: each.table,
      staged: stage(draft, rehearsal, blueprintOf(session, run, each)),
    }));
    const unfinished = Object.fromEntries(tables.map(({ staged }) => [staged.name, START]));
    const at = position === undefined ? undefined : formatLsn(position);
    return { source: server.identity, run, position: at, syncedAt: snapshot.time, details: { selection, unfinished } };
  });
  onBegun();
  if (earlierRun) await removeHeartbeat(ledger.environment.runtime.blobs, earlierRun);
  await finish(session, snapshot, tables);
}

/** What must be as it was for the rows that were copied to count. */
function layoutOf({ columns, primaryKey, identity, parts }: SourceTable): unknown {
  const types = columns.map(({ name, number, typeOid, modifier, type, variants }) => [
    name,
    number,
    typeOid,
    modifier,
    type,
    variants,
  ]);
  return [types, primaryKey, identity, parts.map(({ oid, file, link }) => [oid, file, link])];
}

/** Goes on with a followed first copy at a new snapshot. A table that was altered or rewritten meanwhile starts again. */
export async function resumeCopy(session: Session, slot: string): Promise<void> {
  const { ledger, observer } = session;
  const { snapshot, position } = await openAtSlot(session);
  const isStaged = ({ origin }: CopiedTable) => origin.stagedFor !== undefined;
  const kept = tablesOf(await ledger.environment.runtime.catalog.latest(), ledger.name).filter(isStaged);
  const names = new Map(kept.map((table) => [sourceOf(table).oid, table.origin.stagedFor ?? '']));
  const chosen = await describeAt(session, snapshot, names, []);

  let tables: Copying[] = [];
  await ledger.commit((draft) => {
    const marks = new Map(Object.entries(detailsOf(session).unfinished ?? {}));
    const rehearsal = rehearsalOf(session, draft);
    tables = chosen.map((each, at) => {
      const [{ table }, known] = [each, sourceOf(kept[at])];
      if (table.membership !== known.membership) throw cannotFollow(known, 'the publication was changed or dropped');
      const canGoOn = hasRanges(table) || !marks.has(kept[at].name);
      if (canGoOn && isSameRecord(layoutOf(table), layoutOf(known))) return { table, staged: kept[at] };
      draft.apply({ kind: 'drop', name: kept[at].name });
      const staged = stage(draft, rehearsal, blueprintOf(session, ledger.sync.run, each));
      marks.delete(kept[at].name);
      marks.set(staged.name, START);
      return { table, staged };
    });
    return { details: { ...detailsOf(session), unfinished: Object.fromEntries(marks) } };
  });
  const rows = tables.reduce((sum, { staged }) => sum + rowCount(staged), 0);
  observer.say(`Resuming the first copy, which has ${rows.toLocaleString('en-US')} rows.`);
  await catchUp(session, slot, snapshot, position, tables);
  await finish(session, snapshot, tables);
}

import { thirdLevel } from '../../sql/partitions/bind-partition-statement.js';
import type { Index } from '../../storage/indexes/definition.js';
import type { Bound, Partition } from '../../storage/partitions/definition.js';
import { segmentsIn } from '../../storage/partitions/layout.js';
import { type Divided, findPartition } from '../../storage/partitions/relations.js';
import { requireTable } from '../../storage/snapshot.js';
import type { Segment, Table } from '../../storage/table.js';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import { describeType } from '../../types/sql-type.js';
import { withIndex } from '../definitions/keys.js';
import { type Design, kindOf, wrongKind } from '../definitions/names.js';
import type { Draft } from '../draft.js';
import { takeTurn, type WriteEnvironment } from '../environment.js';
import { PendingChanges } from '../pending-changes.js';
import { removePartition } from './drop-partitions.js';
import { followers } from './followers.js';
import { PartitionMaker } from './maker.js';
import { readOnce } from './read-once.js';
import { addPartition, usualLevel } from './repartition.js';

// A file belongs to one table for life, so attaching and detaching copy the rows.

async function copyRows(
  environment: WriteEnvironment,
  draft: Draft,
  segments: readonly Segment[],
  into: string,
  positions?: readonly number[],
): Promise<void> {
  const pending = new PendingChanges(environment, draft, requireTable(draft.snapshot, into));
  for (const segment of segments) {
    await pending.insert(await readOnce(environment.runtime, segment, positions));
    await takeTurn(environment);
  }
  await pending.apply();
}

/** For each column of the table, its position in `source`. */
function matchColumns(table: Table, source: Table): number[] {
  const mismatch = (fault: string) => sqlError('datatype_mismatch', `table ${quoted(source.name)} ${fault}`);
  const extra = source.columns.find(({ name }) => !table.columns.some((column) => column.name === name));
  if (extra) throw mismatch(`contains column ${quoted(extra.name)} not found in parent ${quoted(table.name)}`);
  return table.columns.map(({ name, type }) => {
    const position = source.columns.findIndex((column) => column.name === name);
    if (position < 0) throw mismatch(`is missing column ${quoted(name)}`);
    if (describeType(source.columns[position].type) === describeType(type)) return position;
    throw mismatch(`has a different type for column ${quoted(name)}`);
  });
}

function namedKeys({ columns }: Table, { keys }: Index) {
  return keys.map(({ column, descending, nullsFirst }) => ({ name: columns[column].name, descending, nullsFirst }));
}

/** A materialized view makes its own indexes again wherever its rows go. */
function declaredIndexes({ indexes, clusteredBy }: Table): Index[] {
  return indexes.filter(({ id, forViews }) => !forViews || id === clusteredBy);
}

/** What a table promises of its rows, each as text that is the same for the same promise. */
function rulesOf(table: Table): Map<string, string> {
  return new Map([
    ...table.columns.flatMap(({ name, notNull, default: sql }): [string, string][] => [
      ...(notNull ? [[`${name} not null`, `NOT NULL on ${quoted(name)}`] as [string, string]] : []),
      ...(sql === undefined ? [] : [[`${name} default ${sql}`, `the default of ${quoted(name)}`] as [string, string]]),
    ]),
    ...declaredIndexes(table).map((index): [string, string] => [
      JSON.stringify([namedKeys(table, index), !!index.unique]),
      `the index ${quoted(index.name)}`,
    ]),
    ...(table.checks ?? []).map(({ name, sql }): [string, string] => [sql, `the constraint ${quoted(name)}`]),
  ]);
}

function checkAttachable(draft: Draft, owner: Divided, source: Table, positions: readonly number[]): void {
  const shared = rulesOf(owner.table);
  for (const [rule, what] of rulesOf(source)) {
    if (shared.has(rule)) continue;
    const hint = `Drop ${what} first, or give ${quoted(owner.table.name)} the same.`;
    throw unsupported('an index, default or constraint on one partition', { hint });
  }
  if (source.partitioning?.follows ?? followers(draft, source).length > 0)
    throw unsupported('attaching a table that follows another, or is followed');
  const { partitioning } = source;
  const isDeep = partitioning?.template ?? partitioning?.partitions.some(({ level }) => level);
  if (isDeep || (partitioning && owner.under !== undefined)) throw thirdLevel();
  if (positions.some((position, at) => position !== at) && draft.dependents(source.name).length > 0)
    throw unsupported('attaching a table that a view reads and whose columns are in another order');
}

export async function attach(
  environment: WriteEnvironment,
  draft: Draft,
  owner: Divided,
  name: string,
  bound: Bound,
): Promise<void> {
  const kind = kindOf(draft, name);
  if (kind === 'partition') throw sqlError('wrong_object_type', `${quoted(name)} is already a partition`);
  if (kind && kind !== 'table') throw wrongKind(name, 'table');
  const source = draft.table(name, 'rows') ?? requireTable(draft.snapshot, name);
  if (source.id === owner.table.id) throw sqlError('duplicate_table', 'a table cannot be a partition of itself');
  const positions = matchColumns(owner.table, source);
  checkAttachable(draft, owner, source, positions);
  draft.apply({ kind: 'drop', name });

  const own = source.partitioning;
  const maker = new PartitionMaker(draft, owner.table.partitioning);
  const level = own && {
    method: own.method,
    automatic: own.automatic,
    columns: own.columns.map((position) => positions.indexOf(position)),
    partitions: own.partitions.map((each) => maker.partition(each.name, each.bound)),
  };
  const partition: Partition = level
    ? { ...maker.partition(name, bound), level }
    : maker.partition(name, bound, usualLevel(owner));
  await addPartition(environment, draft, owner, partition);
  await copyRows(environment, draft, source.segments, name, positions);
}

/** The partition becomes a table with the columns, defaults, checks and indexes of the one that it leaves. */
export async function detach(environment: WriteEnvironment, draft: Draft, owner: Divided, name: string): Promise<void> {
  const found = findPartition(draft.snapshot, name);
  if (found?.placed.within !== owner.level)
    throw sqlError('undefined_table', `relation ${quoted(name)} is not a partition of relation ${quoted(owner.name)}`);
  const { table, placed } = found;
  await removePartition(environment, draft, found, 'refuse');
  const { checks, clusteredBy } = table;
  const columns = table.columns.map((column) => ({ ...column, counter: undefined }));
  let design: Design = { name, columns, indexes: [], checks, clusteredBy, partitioning: placed.partition.level };
  for (const index of declaredIndexes(table)) {
    const { id, unique, constraint } = index;
    design = withIndex(draft, design, { kind: 'index', keys: namedKeys(table, index), unique, constraint }, id);
  }
  draft.create(design);
  await copyRows(environment, draft, segmentsIn(table, placed), name);
}

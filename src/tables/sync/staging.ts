import { randomUUID } from 'node:crypto';
import { ascendingKeys } from '../../sql/definitions/bind-index.js';
import type { Index } from '../../storage/indexes/definition.js';
import { requireTable } from '../../storage/snapshot.js';
import type { Origin } from '../../storage/sync.js';
import { definitionOf, isSameRecord, type Table, type TableColumn, type TableDefinition } from '../../storage/table.js';
import { quoted, sqlError } from '../../types/errors.js';
import { sourceColumn, updateSources, viewsNeeding } from '../definitions/dependents.js';
import { newPartId, releaseKeys, withClustering, withIndex } from '../definitions/keys.js';
import { chooseName, isTaken, kindOf } from '../definitions/names.js';
import { redefine } from '../definitions/redefine.js';
import { checkRelation, type Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { rewriteSegments } from '../upkeep/rewrite-segments.js';
import { changeOrigin, type CopiedTable, tablesOf } from './ledger.js';

// A first copy fills hidden tables commit by commit, so the collector keeps its files, and publishes them all at once.

export interface Blueprint {
  readonly name: string;
  readonly columns: readonly TableColumn[];
  /** The source keeps them unique. */
  readonly keys: readonly { readonly columns: readonly string[]; readonly isPrimary: boolean }[];
  readonly origin: Origin;
}

function keyNames({ columns }: TableDefinition, { keys }: Index): string[] {
  return keys.map(({ column }) => columns[column].name);
}

/** The index of `other` that is like this one of `table`. */
function twinOf(table: TableDefinition, index: Index, other: TableDefinition | undefined): Index | undefined {
  const facts = (owner: TableDefinition, each: Index) => [keyNames(owner, each), each.constraint];
  return other?.indexes.find((each) => each.constraint && isSameRecord(facts(other, each), facts(table, index)));
}

/** The earlier copy that a table of this name would replace. */
export function replacedTable(draft: Draft, name: string, sync: string): Table | undefined {
  const kind = kindOf(draft, name);
  const table = draft.table(name);
  if (!kind || (table?.origin?.sync === sync && !table.partitioning)) return table;
  const what = table?.origin?.sync === sync ? 'has been partitioned here' : `is not part of the copy ${quoted(sync)}`;
  throw sqlError('duplicate_table', `the ${kind} ${quoted(name)} already exists and ${what}`, {
    hint: 'Drop or rename it, or give the copy another name with --tables TABLE=NAME.',
  });
}

/** Lets the views of `old` read `fresh`, or refuses if one of them needs what is gone. */
function handOverViews(draft: Draft, old: TableDefinition, fresh: TableDefinition): void {
  const key = old.indexes.filter((index) => !twinOf(old, index, fresh));
  releaseKeys(draft, old, key, false);
  const isKept = ({ name }: TableColumn) => fresh.columns.some((column) => column.name === name);
  const kept = old.columns.filter(isKept);
  const isReordered = kept.some(({ name }, at) => fresh.columns[at].name !== name);
  for (const [at, column] of old.columns.entries()) {
    const isSame = isSameRecord(fresh.columns.find(({ name }) => name === column.name)?.type, column.type);
    const view = viewsNeeding(draft, old, (source) => isReordered || (!isSame && sourceColumn(source, at)?.used)).at(0);
    if (view === undefined) continue;
    const what = isReordered ? 'the order of the columns' : `column ${quoted(column.name)}`;
    const message = `view ${quoted(view)} depends on ${what} of table ${quoted(old.name)}, which the source has changed`;
    throw sqlError('dependent_objects_still_exist', message, { hint: 'Drop the view, and make it again afterwards.' });
  }
  if (kept.length === old.columns.length) return;
  updateSources(draft, new Set([old.name]), (source) => {
    const gone = old.columns.flatMap((column, at) => (isKept(column) ? [] : (sourceColumn(source, at) ?? [])));
    return {
      ...source,
      columns: source.columns.map((each) => (gone.includes(each) ? { ...each, dropped: true } : each)),
    };
  });
}

/** Makes an empty hidden table. `rehearsal` is a draft that is never committed, on which publishing it is tried. */
export function stage(draft: Draft, rehearsal: Draft, { name, columns, keys, origin }: Blueprint): CopiedTable {
  checkRelation(name, columns);
  const old = replacedTable(rehearsal, name, origin.sync);
  let table: TableDefinition = { id: randomUUID(), name: `staged_${newPartId()}`, columns, indexes: [] };
  for (const key of keys) {
    const constraint = key.isPrimary ? 'primary key' : 'unique';
    table = withIndex(rehearsal, table, { kind: 'index', keys: ascendingKeys(key.columns), unique: true, constraint });
  }
  if (old) handOverViews(rehearsal, old, table);
  const indexes = table.indexes.map((index) => ({ ...index, id: twinOf(table, index, old)?.id ?? index.id }));
  const definition = { ...table, indexes, origin: { ...origin, stagedFor: name } };
  draft.apply({ kind: 'create', definition });
  return { ...definition, segments: [] };
}

export function dropStaged(draft: Draft, sync: string): void {
  for (const { name, origin } of tablesOf(draft.snapshot, sync))
    if (origin.stagedFor !== undefined) draft.apply({ kind: 'drop', name });
}

/** Makes the sync's tables ordinary ones, but for those of one run. */
export function release(draft: Draft, sync: string, keptRun?: string): void {
  for (const table of tablesOf(draft.snapshot, sync))
    if (table.origin.isFollowed && table.origin.run !== keptRun)
      changeOrigin(draft, table, { isFollowed: undefined, details: undefined });
}

/** The staged table with the other indexes of the one that it replaces, as far as their columns are left. */
function withIndexesOf(old: Table, staged: CopiedTable, notes: string[]): TableDefinition {
  const indexes = [...staged.indexes];
  for (const index of old.indexes.filter((each) => !twinOf(old, each, staged))) {
    const places = keyNames(old, index).map((name) => staged.columns.findIndex((column) => column.name === name));
    const isLost = places.some((place) => place < 0 || staged.columns[place].type.name.match(/^json(\[|$)/));
    if (isLost || index.constraint === 'primary key') {
      notes.push(`the index ${quoted(index.name)} no longer fits its table and is dropped`);
      continue;
    }
    const isDemoted = index.unique && staged.origin.isFollowed;
    if (isDemoted) notes.push(`the index ${quoted(index.name)} is no longer unique, since its table is followed`);
    const keys = index.keys.map((key, at) => ({ ...key, column: places[at] }));
    indexes.push({ ...index, keys, ...(isDemoted && { unique: undefined, constraint: undefined }) });
  }
  return { ...definitionOf(staged), indexes, clusteredBy: indexes.find(({ id }) => id === old.clusteredBy)?.id };
}

/** The definition under its public name. */
function published(draft: Draft, table: TableDefinition, name: string, old: Table | undefined): TableDefinition {
  let result: TableDefinition = { ...table, id: old?.id ?? table.id, name, indexes: [] };
  for (const index of table.indexes) {
    const isPrimary = index.constraint === 'primary key';
    const label = isPrimary ? 'pkey' : index.unique ? 'key' : 'idx';
    const taken = (each: string) => isTaken(draft, result, each) || !!old?.indexes.some((other) => other.name === each);
    const own = old?.indexes.find(({ id }) => id === index.id)?.name;
    const indexName = own ?? chooseName(name, isPrimary ? [] : keyNames(table, index), label, taken);
    result = { ...result, indexes: [...result.indexes, { ...index, name: indexName }] };
  }
  return result;
}

/** Puts a staged table in the place of its earlier copy. Returns what the user should know. */
export async function publish(
  environment: WriteEnvironment,
  draft: Draft,
  staged: CopiedTable,
  { clusterBy, syncedAt }: { readonly clusterBy: readonly string[]; readonly syncedAt: number },
): Promise<string[]> {
  const { stagedFor: name = '', ...origin } = staged.origin;
  const notes: string[] = [];
  const old = replacedTable(draft, name, origin.sync);
  draft.table(staged.name, 'rows');
  const indexed = old ? withIndexesOf(old, staged, notes) : definitionOf(staged);
  const design = clusterBy.length > 0 ? withClustering(draft, indexed, ascendingKeys(clusterBy)) : indexed;
  await redefine(environment, draft, design);
  if (design.clusteredBy !== undefined) await rewriteSegments(environment, draft, staged.name);

  const definition = { ...published(draft, design, name, old), origin: { ...origin, syncedAt } };
  if (!old) {
    draft.apply({ kind: 'alter', name: staged.name, definition });
    return notes;
  }
  const { segments } = requireTable(draft.snapshot, staged.name);
  draft.table(name, 'rows');
  handOverViews(draft, old, definition);
  draft.apply({ kind: 'drop', name: staged.name });
  draft.apply({ kind: 'rows', name, removed: old.segments.map(({ id }) => id) });
  draft.apply({ kind: 'alter', name, definition });
  draft.apply({ kind: 'rows', name, added: segments });
  return notes;
}

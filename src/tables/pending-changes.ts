import { changeRows, type RowsChange } from '../storage/changes.js';
import type { Index } from '../storage/indexes/definition.js';
import { findRows } from '../storage/indexes/find-rows.js';
import { requireTable } from '../storage/snapshot.js';
import { rowCount, type Segment, type Table } from '../storage/table.js';
import { quoted, sqlError } from '../types/errors.js';
import type { Batch } from '../vector/batch.js';
import { buildKeyFiles } from './build-key-files.js';
import { Deletions } from './deletions.js';
import type { Draft } from './draft.js';
import type { WriteEnvironment } from './environment.js';
import { Insertions } from './insertions.js';
import { describeKey, uniqueViolation } from './keys/check-keys.js';
import { KeySearch } from './keys/key-search.js';
import { overlapOf } from './keys/overlaps.js';
import { carryOver } from './partitions/followers.js';
import { placeSegments } from './partitions/place-segments.js';

/** The inserts and deletes of one statement or load in one table, which reach the draft together. */
export class PendingChanges {
  private readonly insertions: Insertions;
  private readonly deletions: Deletions;
  private deletesAll = false;
  /** The indexes in which an inserted row may meet another. */
  private checked: readonly Index[];
  private upserts: { readonly index: Index; readonly given?: readonly number[] } | undefined;

  constructor(
    private readonly environment: WriteEnvironment,
    private readonly draft: Draft,
    /** As the draft has it. */
    readonly table: Table,
  ) {
    this.insertions = new Insertions(environment, draft, table);
    this.deletions = new Deletions(table.segments);
    this.checked = table.indexes.filter(({ unique }) => unique);
  }

  /** The rows have every column of the table, in order. */
  insert(rows: Batch): Promise<void> {
    return this.insertions.add(rows);
  }

  /** Inserts segments that `writeRows` made for this table. */
  adopt(segments: readonly Segment[]): void {
    this.insertions.adopt(segments);
  }

  /** The ids are those of live rows in `withRowIds(table)`. Returns the places of those that were not given before. */
  delete(rowIds: Float64Array): Int32Array {
    return this.deletions.add(rowIds);
  }

  /** Deletes the rows that the table had before these changes. */
  deleteAll(): void {
    this.deletesAll = true;
  }

  /** Deletes those of them that have any of the keys, whose columns are the index's. Returns how many there were. */
  async deleteKeys(keys: Batch, index = this.primaryKey()): Promise<number> {
    this.draft.read(this.table);
    const { rowIds } = await findRows(this.environment.runtime, this.table, index, keys);
    return this.delete(rowIds).length;
  }

  /**
   * Makes each inserted row replace the older one with its primary key, or only that row's `given` columns. Two inserted
   * rows may not have the same key.
   */
  upsert(given?: readonly number[]): void {
    const isPartial = given !== undefined && given.length < this.table.columns.length;
    this.upserts = { index: this.primaryKey(), given: isPartial ? given : undefined };
  }

  /** Promises that each inserted row is a deleted one with changes in these columns only. */
  updatesOnly(columns: readonly number[]): void {
    this.checked = this.checked.filter(({ keys }) => keys.some(({ column }) => columns.includes(column)));
  }

  /** Enforces the keys, on the outcome and not row by row. Returns how many rows were inserted. */
  async apply(): Promise<number> {
    const { draft } = this;
    const added = await this.placed(await this.replaceOlderRows(await this.searchable(await this.insertions.take())));
    // Keys are unique across all partitions, also where the rows go into one by its name.
    const { partitionOf, segments } = this.table;
    const table = this.table.partitioning ? requireTable(draft.snapshot, partitionOf ?? this.table.name) : this.table;
    const removal: RowsChange = {
      kind: 'rows',
      name: table.name,
      removed: this.deletesAll ? segments.map(({ id }) => id) : undefined,
      deleted: this.deletions.isEmpty ? undefined : this.deletions.rowSets(),
    };
    const removes = this.deletesAll || !this.deletions.isEmpty;
    const checked = added.length > 0 ? this.checked : [];
    const kept = removes && checked.length > 0 ? changeRows(table, removal) : table;
    for (const index of checked.filter((each) => each !== this.upserts?.index || partitionOf)) {
      const search = this.search(index);
      const key = (await search.repeatedKey({ ...table, segments: added })) ?? (await search.sharedKey(kept, added));
      if (key) throw uniqueViolation(table, index, key);
    }
    const sharesKey = checked.length > 0 ? (arrived: readonly Segment[]) => this.shareKey(added, arrived) : undefined;
    // Which rows go matters if they are those of one partition, or if other tables follow them.
    const removesAll = this.deletesAll && !table.partitioning;
    if (this.deletesAll && !removesAll) draft.table(table.name, 'rows');
    if (removes || added.length > 0) draft.apply({ ...removal, added }, { removesAll, sharesKey });
    const orphans = this.deletesAll || added.length === 0 ? 'as declared' : 'refuse';
    await carryOver(this.environment, draft, table, { ...removal, added }, orphans);
    return rowCount({ segments: added });
  }

  private async shareKey(a: readonly Segment[], b: readonly Segment[]): Promise<boolean> {
    const [fewer, more] = rowCount({ segments: a }) < rowCount({ segments: b }) ? [a, b] : [b, a];
    for (const index of this.checked)
      if (await this.search(index).sharedKey({ ...this.table, segments: more }, fewer)) return true;
    return false;
  }

  private primaryKey(): Index {
    const index = this.table.indexes.find(({ constraint }) => constraint === 'primary key');
    if (index) return index;
    throw sqlError('invalid_column_reference', `table ${quoted(this.table.name)} has no primary key to match rows by`, {
      hint: 'Give it one with ALTER TABLE ... ADD PRIMARY KEY.',
    });
  }

  private search(index: Index): KeySearch {
    return new KeySearch(this.environment, this.draft.base.number, index);
  }

  private placed(segments: readonly Segment[]): Promise<Segment[]> {
    return placeSegments(this.environment, this.draft, this.table, segments);
  }

  /** With the key files that an upsert needs. Rows that lack some columns find their partitions only once they are whole. */
  private async searchable(segments: Segment[]): Promise<Segment[]> {
    const { environment, draft, table, upserts } = this;
    if (!upserts || !table.partitioning) return segments;
    if (!upserts.given) return this.placed(segments);
    const unplaced = segments.filter(({ partition }) => partition === undefined);
    const patches = await buildKeyFiles(environment, draft, { ...table, segments: unplaced }, upserts.index);
    return segments.map((segment) => ({ ...segment, ...patches[segment.id] }));
  }

  /** Carries out an upsert, and returns the segments to add. */
  private async replaceOlderRows(added: Segment[]): Promise<Segment[]> {
    if (!this.upserts) return added;
    const { table } = this;
    const { index, given } = this.upserts;
    const search = this.search(index);
    const key = await search.repeatedKey({ ...table, segments: added });
    if (key) {
      const message = `the rows to upsert have the key ${describeKey(table, index, key)} more than once`;
      throw sqlError('cardinality_violation', message);
    }
    if (this.deletesAll) return added;
    for await (const rowIds of search.matches(table, added)) this.delete(rowIds);
    if (!given || this.deletions.isEmpty) return added;
    const near = new Set(overlapOf(table, index, added).near);
    for await (const rows of search.merged(table, [...near], given)) await this.insert(rows);
    return [...added.filter((segment) => !near.has(segment)), ...(await this.insertions.take())];
  }
}

import { call, type Expression, isNull, literal, not } from '../../expressions/expression.js';
import { computed, newId, reference } from '../../plan/attribute.js';
import { type AggregateCall, filtered, joined } from '../../plan/logical.js';
import { groupedBy } from '../../sql/aggregates/grouping.js';
import { areEqualKeys } from '../../sql/typing/comparable.js';
import { livePositions } from '../../storage/delete-vector.js';
import type { Index } from '../../storage/indexes/definition.js';
import type { SegmentedTable } from '../../storage/indexes/directory.js';
import { findRows } from '../../storage/indexes/find-rows.js';
import { ROW_IDS_PER_SEGMENT, wholeNumbersOf } from '../../storage/row-ids.js';
import { readRows } from '../../storage/segment-reader.js';
import type { Segment } from '../../storage/table.js';
import { whole } from '../../types/decimal.js';
import { type Batch, sliceBatch } from '../../vector/batch.js';
import type { WriteEnvironment } from '../environment.js';
import { Excerpts } from './excerpt.js';
import { overlapOf, tangledSegments } from './overlaps.js';

/** Beyond so many probes of key files, a join on the worker threads is faster. */
const MOST_PROBES = 50_000;

/** Finds rows with equal keys of one index, in bounded memory. A key with a NULL equals no other. */
export class KeySearch {
  private readonly positions: readonly number[];

  constructor(
    private readonly environment: WriteEnvironment,
    /** The number of a snapshot that worker threads can open. */
    private readonly committed: number,
    private readonly index: Index,
  ) {
    this.positions = index.keys.map(({ column }) => column);
  }

  /** A key that occurs twice, as one row. */
  async repeatedKey(table: SegmentedTable): Promise<Batch | undefined> {
    const segments = tangledSegments(table, this.index);
    if (segments.length === 0) return undefined;
    const excerpts = new Excerpts(this.environment, this.committed);
    const { plan, row: values } = excerpts.add({ columns: table.columns, segments }, this.positions);
    const keys = values.map(computed);
    const count: AggregateCall = { id: newId(), kind: 'count', argument: null, type: 'bigint' };
    const present = filtered(plan, values.map(isNull).map(not));
    const repeated = filtered(groupedBy(present, keys, [count]), [
      call('>', reference(count), literal(whole(1), 'bigint')),
    ]);
    for await (const rows of excerpts.rows(repeated, keys.map(reference))) return sliceBatch(rows, 0, 1);
    return undefined;
  }

  /** The ids of the old rows whose keys the fresh segments have too. No batch is empty. */
  async *matches(old: SegmentedTable, fresh: readonly Segment[]): AsyncGenerator<Float64Array> {
    const { environment, index, positions } = this;
    const { near, met, probes } = overlapOf(old, index, fresh);
    if (probes <= MOST_PROBES) {
      for (const segment of near) {
        const keys = await readRows(environment.runtime, segment, positions, segment.deleted && livePositions(segment));
        const { rowIds } = await findRows(environment.runtime, old, index, keys);
        if (rowIds.length > 0) yield rowIds;
      }
      return;
    }
    const excerpts = new Excerpts(environment, this.committed);
    const left = excerpts.add({ columns: old.columns, segments: met.map((place) => old.segments[place]) }, positions);
    const right = excerpts.add({ columns: old.columns, segments: near }, positions);
    const pairs = joined('inner', left.plan, right.plan, areEqualKeys(left.row, right.row));
    for await (const { columns } of excerpts.rows(pairs, [left.rowId])) {
      yield wholeNumbersOf(columns[0]).map(
        (id) => met[Math.floor(id / ROW_IDS_PER_SEGMENT)] * ROW_IDS_PER_SEGMENT + (id % ROW_IDS_PER_SEGMENT),
      );
    }
  }

  /** A key that both the old rows and the fresh segments have, as one row. */
  async sharedKey(old: SegmentedTable, fresh: readonly Segment[]): Promise<Batch | undefined> {
    for await (const [id] of this.matches(old, fresh)) {
      const segment = old.segments[Math.floor(id / ROW_IDS_PER_SEGMENT)];
      return readRows(this.environment.runtime, segment, this.positions, Int32Array.of(id % ROW_IDS_PER_SEGMENT));
    }
    return undefined;
  }

  /** The rows of the fresh segments. Those with the key of an old row take its values in all but the `given` columns. */
  merged(old: SegmentedTable, fresh: readonly Segment[], given: readonly number[]): AsyncGenerator<Batch> {
    const { columns } = old;
    const { met } = overlapOf(old, this.index, fresh);
    const excerpts = new Excerpts(this.environment, this.committed);
    const left = excerpts.add({ columns, segments: fresh }, [...columns.keys()]);
    const right = excerpts.add({ columns, segments: met.map((place) => old.segments[place]) }, [...columns.keys()]);
    const [newKey, oldKey] = [left, right].map(({ row }) => this.positions.map((position) => row[position]));
    const row = left.row.map((value, at): Expression =>
      given.includes(at)
        ? value
        : { kind: 'case', type: value.type, args: [isNull(right.rowId), value, right.row[at]] },
    );
    return excerpts.rows(joined('left', left.plan, right.plan, areEqualKeys(newKey, oldKey)), row);
  }
}

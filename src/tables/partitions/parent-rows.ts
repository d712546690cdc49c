import { deletedBits, emptyBits } from '../../storage/delete-vector.js';
import type { Index } from '../../storage/indexes/definition.js';
import { findRows } from '../../storage/indexes/find-rows.js';
import { NOWHERE } from '../../storage/partitions/route.js';
import { ROW_IDS_PER_SEGMENT } from '../../storage/row-ids.js';
import type { Segment, Table, TableDefinition } from '../../storage/table.js';
import { TYPES } from '../../types/sql-type.js';
import { type Batch, batchOf } from '../../vector/batch.js';
import { type Column, intColumn, narrowColumn } from '../../vector/column.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';

/** A table that others follow keeps its primary key. */
export function parentKey({ indexes }: TableDefinition): Index {
  return indexes.find(({ constraint }) => constraint === 'primary key') as Index;
}

/** Whole numbers in the form of another width. One that does not fit becomes NULL, which finds nothing. */
function inWidthOf(column: Column, storage: string): Column {
  if (column.form === 'int')
    return storage === 'int' ? column : narrowColumn(new Float64Array(column.values), column.nulls);
  if (storage !== 'int' || column.form === 'text') return column;
  const numbers =
    column.form === 'wide' ? Float64Array.from(column.values, ({ units }) => Number(units)) : column.values;
  const values = new Int32Array(numbers);
  return intColumn(
    values,
    Uint8Array.from(values, (value, row) => Number(value !== numbers[row]) | (column.nulls?.[row] ?? 0)),
  );
}

/** Finds the partitions of a table's rows by their primary keys. */
export class ParentRows {
  private readonly used = new Map<Segment, Uint8Array>();

  constructor(
    private readonly environment: WriteEnvironment,
    readonly parent: Table,
  ) {}

  /** For each key, the id of its row's leaf, or `NOWHERE`. */
  async partitionsOf({ columns, length }: Batch): Promise<Int32Array> {
    const { parent, used } = this;
    const index = parentKey(parent);
    const keys = index.keys.map(({ column }, at) =>
      inWidthOf(columns[at], TYPES[parent.columns[column].type.name].storage),
    );
    const { keyRows, rowIds } = await findRows(this.environment.runtime, parent, index, batchOf(keys, length));
    const partitions = new Int32Array(length).fill(NOWHERE);
    for (let at = 0; at < keyRows.length;) {
      const place = Math.floor(rowIds[at] / ROW_IDS_PER_SEGMENT);
      const segment = parent.segments[place];
      const bits = used.get(segment) ?? emptyBits(segment);
      used.set(segment, bits);
      for (let row; (row = rowIds[at] - place * ROW_IDS_PER_SEGMENT) >= 0 && row < ROW_IDS_PER_SEGMENT; at++) {
        partitions[keyRows[at]] = segment.partition ?? NOWHERE;
        bits[row >> 3] |= 1 << (row & 7);
      }
    }
    return partitions;
  }

  /** Assumes that the rows that were found stay where they are. Other writes to the parent do no harm. */
  assumeKept(draft: Draft): void {
    const { name } = this.parent;
    draft.table(name);
    const base = [...draft.base.tables.values()].find(({ id }) => id === this.parent.id);
    const committed = new Set(base?.segments.map(({ id }) => id));
    const used = [...this.used].filter(([{ id }]) => committed.has(id));
    if (!base || used.length === 0) return;
    draft.assume(({ tables }) => {
      const latest = new Map(tables.get(base.name)?.segments.map((segment) => [segment.id, segment]));
      return used.every(([{ id }, bits]) => {
        const segment = latest.get(id);
        const deleted = segment && deletedBits(segment);
        return segment !== undefined && !deleted?.some((byte, at) => byte & bits[at]);
      });
    });
  }
}

import type { ColumnChunk, Table } from '../table.js';
import { layoutOf } from './layout.js';

/** No column of a user's can have this name. */
const LEAF_COLUMN = '\0';

const extended = new WeakMap<Table, Table>();

function leafChunk(place: number, rows: number): ColumnChunk {
  const text = String(place);
  const statistics = { nulls: 0, distinct: 1, min: text, max: text, sorted: { firstRun: rows, longestRun: rows } };
  return { encoding: 'constant', constant: { type: 'integer', text }, buffers: {}, ...statistics };
}

/** A partitioned table with a last column that has the place of each row's partition among the leaves. */
export function withLeafColumn(table: Table): Table {
  let result = extended.get(table);
  if (result) return result;
  const leaves = table.partitioning ? layoutOf(table.partitioning).leaves : [];
  const places = new Map<number | undefined, number>(leaves.map(({ partition, start }) => [partition.id, start]));
  result = {
    ...table,
    columns: [...table.columns, { name: LEAF_COLUMN, type: { name: 'integer' }, notNull: true }],
    segments: table.segments.map((segment) => ({
      ...segment,
      columns: [...segment.columns, leafChunk(places.get(segment.partition) as number, segment.rows)],
    })),
  };
  extended.set(table, result);
  return result;
}

export function hasLeafColumn({ columns }: Table): boolean {
  return columns.at(-1)?.name === LEAF_COLUMN;
}

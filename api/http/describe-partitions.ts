import { quoteIdentifier } from '../../src/functions/text/quoting.js';
import { keyTypes } from '../../src/storage/partitions/bounds.js';
import type { Bound, Level, RangeEnd } from '../../src/storage/partitions/definition.js';
import { boundText } from '../../src/storage/partitions/describe.js';
import { layoutOf, type Placed, segmentsIn } from '../../src/storage/partitions/layout.js';
import { isPartitioned, keyedTable, parentOf, type Partitioned } from '../../src/storage/partitions/relations.js';
import type { Snapshot } from '../../src/storage/snapshot.js';
import { rowCount, type Table } from '../../src/storage/table.js';
import type { View } from '../../src/storage/view.js';

function keyText({ columns }: Table, method: string, positions: readonly number[]): string {
  return `${method.toUpperCase()} (${positions.map((position) => quoteIdentifier(columns[position].name)).join(', ')})`;
}

function boundFields(bound: Bound) {
  const ends = (row: readonly RangeEnd[]) => row.map((end) => (typeof end === 'string' ? end : null));
  if (bound.kind === 'range') return { from: ends(bound.from), to: ends(bound.to) };
  if (bound.kind === 'hash') return { modulus: bound.modulus, remainder: bound.remainder };
  return bound.kind === 'list' ? { values: bound.values } : { default: true };
}

/** The `Partition` of openapi.yaml, for the table's partition with this id. Below it, only those `shown` are listed. */
export function describePartition(
  snapshot: Snapshot,
  table: Partitioned,
  id: number,
  shown?: ReadonlySet<number>,
): object {
  const keyed = keyedTable(snapshot, table);
  const [own, like] = [table, keyed].map(({ partitioning }) => layoutOf(partitioning).byId.get(id) as Placed);
  const { bound, level } = like.partition;
  return {
    name: own.partition.name,
    bounds: boundText(bound, keyTypes(keyed, like.within)),
    ...boundFields(bound),
    row_count: rowCount({ segments: segmentsIn(table, own) }),
    ...(level && {
      partitioned_by: keyText(keyed, level.method, level.columns),
      partitions: describeLevel(snapshot, table, level, shown),
    }),
  };
}

export function describeLevel(snapshot: Snapshot, table: Partitioned, level: Level, shown?: ReadonlySet<number>) {
  return level.partitions.flatMap(({ id }) =>
    shown?.has(id) === false ? [] : describePartition(snapshot, table, id, shown),
  );
}

/** What the `Table` of openapi.yaml says of partitions. */
export function describePartitioning(snapshot: Snapshot, table: Table | View) {
  if (!('segments' in table) || !isPartitioned(table)) return { partitioned_by: null, partitions: [] };
  const { partitioning } = table;
  const { method, columns, follows } = partitioning;
  const parent = parentOf(snapshot, table);
  return {
    partitioned_by:
      follows && parent
        ? `${keyText(table, 'reference', follows.columns)} TO ${quoteIdentifier(parent.name)}`
        : keyText(table, method, columns),
    partitions: describeLevel(snapshot, table, partitioning),
  };
}

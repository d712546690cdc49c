import { countLeading } from '../../vector/search.js';
import type { Segment, Table } from '../table.js';
import type { Addition, Level, Partition, PartitionEdit, Partitioning } from './definition.js';

/** A partition, with where it stands in its table. */
export interface Placed {
  readonly partition: Partition;
  /** The level that lists it. */
  readonly within: Level;
  /** Of a partition of the second level. */
  readonly parent?: Placed;
  /** The places among the table's leaves that it covers: from `start` up to but without `end`. */
  readonly start: number;
  readonly end: number;
}

export interface Layout {
  /** The partitions that hold segments, in the order of their bounds. */
  readonly leaves: readonly Placed[];
  /** Every partition, each before those below it. */
  readonly all: readonly Placed[];
  readonly byId: ReadonlyMap<number, Placed>;
  readonly byName: ReadonlyMap<string, Placed>;
}

const layouts = new WeakMap<Partitioning, Layout>();

function leafCount({ level }: Partition): number {
  return level ? level.partitions.length : 1;
}

export function layoutOf(partitioning: Partitioning): Layout {
  let layout = layouts.get(partitioning);
  if (layout) return layout;
  const leaves: Placed[] = [];
  const all: Placed[] = [];
  const visit = (within: Level, parent?: Placed) => {
    for (const partition of within.partitions) {
      const placed = { partition, within, parent, start: leaves.length, end: leaves.length + leafCount(partition) };
      all.push(placed);
      if (partition.level) visit(partition.level, placed);
      else leaves.push(placed);
    }
  };
  visit(partitioning);
  const byId = new Map(all.map((placed) => [placed.partition.id, placed]));
  layout = { leaves, all, byId, byName: new Map(all.map((placed) => [placed.partition.name, placed])) };
  layouts.set(partitioning, layout);
  return layout;
}

function placeOf({ byId }: Layout, { id, partition }: Segment): number {
  const leaf = partition === undefined ? undefined : byId.get(partition);
  if (!leaf || leaf.partition.level) throw new Error(`segment ${id} is in no leaf partition`);
  return leaf.start;
}

/** Up to so many segments are put in their places one by one. */
const FEW_SEGMENTS = 32;

/** The segments grouped by leaf in the order of the bounds, and otherwise as they were. The first `ordered` are so already. */
export function inPartitionOrder(partitioning: Partitioning, segments: readonly Segment[], ordered: number): Segment[] {
  const layout = layoutOf(partitioning);
  if (segments.length - ordered > FEW_SEGMENTS) {
    const placed = segments.map((segment) => ({ segment, place: placeOf(layout, segment) }));
    return placed.sort((a, b) => a.place - b.place).map(({ segment }) => segment);
  }
  const result = segments.slice(0, ordered);
  for (const segment of segments.slice(ordered)) {
    const place = placeOf(layout, segment);
    const at = countLeading(result.length, (other) => placeOf(layout, result[other]) <= place);
    result.splice(at, 0, segment);
  }
  return result;
}

const startsByTable = new WeakMap<Table, Int32Array>();

/** The segments of the leaf at `place` are those from `starts[place]` up to `starts[place + 1]`. */
export function segmentStarts(table: Table, partitioning: Partitioning): Int32Array {
  let starts = startsByTable.get(table);
  if (starts) return starts;
  const layout = layoutOf(partitioning);
  starts = new Int32Array(layout.leaves.length + 1);
  for (const segment of table.segments) starts[placeOf(layout, segment) + 1]++;
  for (let place = 1; place < starts.length; place++) starts[place] += starts[place - 1];
  startsByTable.set(table, starts);
  return starts;
}

export function segmentsIn(table: Table, { start, end }: Pick<Placed, 'start' | 'end'>): readonly Segment[] {
  if (!table.partitioning) return table.segments;
  const starts = segmentStarts(table, table.partitioning);
  return table.segments.slice(starts[start], starts[end]);
}

/** Levels that the edit does not touch stay the same objects. */
export function editPartitions(
  partitioning: Partitioning,
  { dropped, added = [], template }: PartitionEdit,
): Partitioning {
  const gone = new Set(dropped);
  const additions = new Map<number | undefined, Addition[]>();
  for (const addition of added) {
    const others = additions.get(addition.under);
    if (others) others.push(addition);
    else additions.set(addition.under, [addition]);
  }
  const edit = <L extends Level>(level: L, id?: number): L => {
    const kept = level.partitions.filter((partition) => !gone.has(partition.id));
    for (const { at, partition } of additions.get(id) ?? []) kept.splice(at, 0, partition);
    const partitions = kept.map((partition) => {
      const below = partition.level && edit(partition.level, partition.id);
      return below === partition.level ? partition : { ...partition, level: below };
    });
    const isSame =
      partitions.length === level.partitions.length && partitions.every((one, at) => one === level.partitions[at]);
    return isSame ? level : { ...level, partitions };
  };
  return edit(template ? { ...partitioning, template } : partitioning);
}

/** The positions of the columns that decide a row's partition. */
export function partitionColumns(partitioning: Partitioning): number[] {
  const keyed = [partitioning, partitioning.template, partitioning.follows];
  const below = partitioning.partitions.map(({ level }) => level);
  return [...new Set([...keyed, ...below].flatMap((key) => key?.columns ?? []))];
}

/** The same partitioning for a table whose columns have moved. */
export function remapPartitioning(partitioning: Partitioning, moved: (position: number) => number): Partitioning {
  const move = <Key extends Pick<Level, 'columns'>>(key: Key): Key => ({
    ...key,
    columns: key.columns.map((position) => moved(position)),
  });
  const { template, follows, partitions } = partitioning;
  return {
    ...move(partitioning),
    template: template && move(template),
    follows: follows && move(follows),
    partitions: partitions.map((partition) => ({ ...partition, level: partition.level && move(partition.level) })),
  };
}

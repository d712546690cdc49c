import { arrange, joinEdits, type Site } from '../../storage/partitions/arrange.js';
import { wantedPartitions } from '../../storage/partitions/automatic.js';
import { keyTypes } from '../../storage/partitions/bounds.js';
import type { PartitionEdit, Partitioning, Reference } from '../../storage/partitions/definition.js';
import { editPartitions, layoutOf, partitionColumns } from '../../storage/partitions/layout.js';
import { parentOf, type Partitioned } from '../../storage/partitions/relations.js';
import { groupByPlace, NOWHERE, routeLevel, routeRows } from '../../storage/partitions/route.js';
import { type Batch, gatherColumn, pickColumns } from '../../vector/batch.js';
import { type Column, rowNumbers } from '../../vector/column.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { PartitionMaker } from './maker.js';
import { ParentRows } from './parent-rows.js';
import { keyText, noParent, noPartition } from './violations.js';

/** Finds the leaf of each row, or refuses the row. */
export interface Router {
  /** The rows have every column of the table. Gives ids of leaves. */
  route(rows: Batch): Int32Array | Promise<Int32Array>;
  /** Returns the partitions that it had to make, which the draft does not have yet. */
  finish(): PartitionEdit | undefined;
}

function lostRows(places: Int32Array): Int32Array {
  return rowNumbers(places.length).filter((row) => places[row] === NOWHERE);
}

class KeyRouter implements Router {
  private partitioning: Partitioning;
  private maker?: PartitionMaker;
  private readonly edits: PartitionEdit[] = [];

  constructor(
    private readonly draft: Draft,
    private readonly table: Partitioned,
  ) {
    this.partitioning = table.partitioning;
  }

  route({ columns }: Batch): Int32Array {
    let places = routeRows(this.table, this.partitioning, columns);
    if (places.includes(NOWHERE)) {
      const lost = lostRows(places);
      this.grow((position) => gatherColumn(columns[position], lost));
      places = routeRows(this.table, this.partitioning, columns);
    }
    const stray = places.indexOf(NOWHERE);
    if (stray >= 0) {
      const positions = partitionColumns(this.partitioning);
      const key = positions.map((position) => columns[position]);
      throw noPartition(this.table.name, keyText(this.table, positions, key, stray));
    }
    const { leaves } = layoutOf(this.partitioning);
    for (let row = 0; row < places.length; row++) places[row] = leaves[places[row]].partition.id;
    return places;
  }

  /** Makes the automatic partitions that some rows lack: those of the first level, then those below them. */
  private grow(columnAt: (position: number) => Column): void {
    const { table } = this;
    const keys = this.partitioning.columns.map(columnAt);
    this.apply([this.additions({ level: this.partitioning }, table.name, keys[0])]);
    const top = this.partitioning;
    const below = new Map<number, Column>();
    const edits = groupByPlace(routeLevel(top, keys, keyTypes(table, top), 0)).flatMap(({ place, rows }) => {
      if (place === NOWHERE) return [];
      const { id, name, level } = top.partitions[place];
      if (!level?.automatic) return [];
      const column = below.get(level.columns[0]) ?? columnAt(level.columns[0]);
      below.set(level.columns[0], column);
      return [this.additions({ level, under: id }, name, gatherColumn(column, rows))];
    });
    this.apply(edits);
  }

  private additions(site: Site, owner: string, keys: Column): PartitionEdit {
    const { level, under } = site;
    if (!level.automatic) return {};
    const types = keyTypes(this.table, level);
    const places = routeLevel(level, [keys], types, 0);
    const lost = lostRows(places);
    if (lost.length === 0) return {};
    const maker = (this.maker ??= new PartitionMaker(this.draft, this.partitioning));
    const template = under === undefined ? this.partitioning.template : undefined;
    const added = Array.from(wantedPartitions(level, gatherColumn(keys, lost), types[0]), ({ bound, label }) =>
      maker.partition(maker.name(owner, label), bound, template),
    );
    return arrange(this.table, site, added);
  }

  private apply(edits: readonly PartitionEdit[]): void {
    const edit = joinEdits(edits);
    if (!edit.added?.length) return;
    this.edits.push(edit);
    this.partitioning = editPartitions(this.partitioning, edit);
  }

  finish(): PartitionEdit | undefined {
    return this.edits.length > 0 ? joinEdits(this.edits) : undefined;
  }
}

function parentRouter(draft: Draft, table: Partitioned, follows: Reference, parents: ParentRows): Router {
  return {
    async route(rows) {
      const keys = pickColumns(rows, follows.columns);
      const partitions = await parents.partitionsOf(keys);
      const orphan = partitions.indexOf(NOWHERE);
      if (orphan < 0) return partitions;
      throw noParent(table.name, follows, parents.parent.name, keyText(table, follows.columns, keys.columns, orphan));
    },
    finish() {
      parents.assumeKept(draft);
      return undefined;
    },
  };
}

/** `table` may have partitions that the draft has not been given yet. */
export function routerFor(environment: WriteEnvironment, draft: Draft, table: Partitioned): Router {
  const { follows } = table.partitioning;
  const parent = parentOf(draft.snapshot, table);
  if (follows && parent) return parentRouter(draft, table, follows, new ParentRows(environment, parent));
  return new KeyRouter(draft, table);
}

import { randomUUID } from 'node:crypto';
import type { BlobStore } from '../storage/blob-store.js';
import type { Change } from '../storage/changes.js';
import { applyChanges, dependentsOf, relationsOf, requireTable, type Snapshot } from '../storage/snapshot.js';
import {
  filesOf,
  isDefinedAlike,
  type Segment,
  type Table,
  type TableColumn,
  type TableDefinition,
} from '../storage/table.js';
import type { View } from '../storage/view.js';
import { limitError, quoted, sqlError } from '../types/errors.js';
import { LIMITS } from '../types/limits.js';
import { checkedText } from '../types/text.js';

/** SQL cuts a longer name short, so a table or column with one could never be queried. */
export function checkName(name: string): void {
  if (checkedText(name) !== '' && Buffer.byteLength(name) <= LIMITS.nameBytes) return;
  throw sqlError('invalid_name', `the name ${quoted(name)} must have 1 to ${LIMITS.nameBytes} bytes`);
}

export function checkRelation(name: string, columns: readonly TableColumn[]): void {
  if (columns.length > LIMITS.columns)
    throw limitError('too_many_columns', `a table or view may have at most ${LIMITS.columns} columns`);
  const names = columns.map((column) => column.name);
  [name, ...names].forEach(checkName);
  const twice = names.find((column, at) => names.indexOf(column) !== at);
  if (twice !== undefined) throw sqlError('duplicate_column', `column ${quoted(twice)} specified more than once`);
}

/** The changes of one write before they are committed, and what they assume of the snapshot that they started from. */
export class Draft {
  readonly changes: Change[] = [];
  /** The base with the changes applied. */
  snapshot: Snapshot;
  private readonly assumptions: ((latest: Snapshot) => boolean)[] = [];
  private readonly files: string[] = [];

  constructor(
    private readonly blobs: BlobStore,
    readonly base: Snapshot,
  ) {
    this.snapshot = base;
  }

  /** Looks a table up, and assumes that it is not created, altered or dropped meanwhile; with `rows`, nor written to. */
  table(name: string, depends: 'identity' | 'rows' = 'identity'): Table | undefined {
    const seen = this.base.tables.get(name);
    this.assumptions.push(({ tables }) =>
      depends === 'rows' ? tables.get(name) === seen : isDefinedAlike(tables.get(name), seen),
    );
    return this.snapshot.tables.get(name);
  }

  /** Looks a view up, and assumes that it is not created, replaced or dropped meanwhile. */
  view(name: string): View | undefined {
    this.assumptions.push(({ views }) => views.get(name) === this.base.views.get(name));
    return this.snapshot.views.get(name);
  }

  /** Names the views that read a table or view, and assumes that they stay the same. */
  dependents(name: string): string[] {
    this.assumeSame((snapshot) => dependentsOf(snapshot, name));
    return dependentsOf(this.snapshot, name).map((view) => view.name);
  }

  /** Assumes that no table or view is created, altered or dropped meanwhile. */
  assumeSameCatalog(): void {
    this.assumeSame((snapshot) =>
      relationsOf(snapshot).flatMap<unknown>((each) =>
        'id' in each ? [each.name, each.columns, each.indexes, each.checks] : each,
      ),
    );
  }

  /** Assumes that these items of the base stay the same. */
  assumeSame(list: (snapshot: Snapshot) => readonly unknown[]): void {
    const seen = list(this.base);
    this.assumptions.push((latest) => {
      const found = list(latest);
      return found.length === seen.length && found.every((item, at) => item === seen[at]);
    });
  }

  /** The write is prepared again if `holds` is false of the snapshot that it would follow. */
  assume(holds: (latest: Snapshot) => boolean): void {
    this.assumptions.push(holds);
  }

  /** Whether making the changes on `latest` is the same as having started there. */
  holdsOn(latest: Snapshot): boolean {
    return this.assumptions.every((holds) => holds(latest));
  }

  apply(change: Change): void {
    this.changes.push(change);
    this.snapshot = { ...applyChanges(this.snapshot, [change]), uncommitted: [...this.changes] };
  }

  /** Makes an empty table. */
  create(definition: Omit<TableDefinition, 'id'>): Table {
    checkRelation(definition.name, definition.columns);
    this.apply({ kind: 'create', definition: { ...definition, id: randomUUID() } });
    return requireTable(this.snapshot, definition.name);
  }

  /** Takes charge of the files of new segments. */
  own(segments: readonly Segment[]): void {
    for (const segment of segments) this.files.push(...filesOf(segment));
  }

  /** Removes the files of a draft that will certainly not be committed. */
  async discard(): Promise<void> {
    await Promise.allSettled(this.files.map((key) => this.blobs.delete(key)));
  }
}

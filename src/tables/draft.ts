import { randomUUID } from 'node:crypto';
import type { BlobStore } from '../storage/blob-store.js';
import type { Change } from '../storage/changes.js';
import {
  applyChanges,
  dependentsOf,
  findTable,
  relationsOf,
  requireTable,
  type Snapshot,
} from '../storage/snapshot.js';
import {
  filesOf,
  isDefinedAlike,
  isSameRecord,
  type Segment,
  type Table,
  type TableColumn,
  type TableDefinition,
} from '../storage/table.js';
import type { View } from '../storage/view.js';
import { limitError, quoted, sqlError } from '../types/errors.js';
import { LIMITS } from '../types/limits.js';
import { checkedText } from '../types/text.js';
import type { Touched } from './commits/table-history.js';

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

/** Tells whether a write could have seen any of some rows, which other writes have inserted or deleted. */
export type Reader = (touched: readonly Touched[]) => Promise<boolean>;

/** One change, and what it takes to make it after other writes have changed the rows of its table. */
export interface Step {
  readonly change: Change;
  /** It removes all rows, whichever they are. */
  readonly removesAll?: boolean;
  /** Tells whether segments that came meanwhile have a unique key that the change inserts. */
  readonly sharesKey?: (arrived: readonly Segment[]) => Promise<boolean>;
  /** The name of its table, if that is among the draft's `followed`. */
  readonly follows?: string;
}

/** The changes of one write before they are committed, and what they assume of the snapshot that they started from. */
export class Draft {
  readonly steps: Step[] = [];
  /** The tables whose rows other writes may change, as long as no reader could have seen that. */
  readonly followed = new Map<string, Reader[]>();
  /** Of all the tables that it has looked up. */
  readonly tableNames = new Set<string>();
  /** If set, it alone decides what the changes are on a later snapshot, and gives undefined if they cannot be made. */
  rebase?: (latest: Snapshot) => readonly Change[] | undefined;
  private current: Snapshot;
  /** Most writes never look at the outcome of their last change. */
  private readonly unapplied: Change[] = [];
  private readonly assumptions: ((latest: Snapshot) => boolean)[] = [];
  private readonly files: string[] = [];
  private readonly writing: Promise<void>[] = [];

  constructor(
    private readonly blobs: BlobStore,
    readonly base: Snapshot,
  ) {
    this.current = base;
  }

  /** The base with the changes applied. */
  get snapshot(): Snapshot {
    if (this.unapplied.length > 0) {
      const uncommitted = [...(this.base.uncommitted ?? []), ...this.changes];
      this.current = { ...applyChanges(this.current, this.unapplied.splice(0)), uncommitted };
    }
    return this.current;
  }

  /**
   * Looks a table or partition up, and assumes that the table is not created, altered or dropped meanwhile; with `rows`,
   * nor written to.
   */
  table(wanted: string, depends: 'identity' | 'rows' = 'identity'): Table | undefined {
    const found = findTable(this.snapshot, wanted);
    const name = found?.partitionOf ?? wanted;
    const seen = this.base.tables.get(name);
    this.tableNames.add(name);
    this.assumptions.push(({ tables }) =>
      depends === 'rows' ? isSameRecord(tables.get(name), seen) : isDefinedAlike(tables.get(name), seen),
    );
    return found;
  }

  /** Assumes that no row that the reader can see is inserted or deleted meanwhile. Rows may be rearranged. */
  read(table: Table, reader: Reader = () => Promise.resolve(true)): void {
    this.follow(table)?.push(reader);
  }

  /** Gives the table's readers. Other writes' rows cannot be judged for a table that this one has altered. */
  private follow(table: Table): Reader[] | undefined {
    const { tables } = this.base;
    const { name, id } = table;
    const original =
      tables.get(name)?.id === id ? tables.get(name) : [...tables.values()].find((each) => each.id === id);
    if (!original) return undefined;
    const isUnaltered = original.name === name && isDefinedAlike(original, table);
    this.table(original.name, isUnaltered ? 'identity' : 'rows');
    if (!isUnaltered) return undefined;
    if (!this.followed.has(name)) this.followed.set(name, []);
    return this.followed.get(name);
  }

  /** Looks a view up, and assumes that it is not created, replaced or dropped meanwhile. */
  view(name: string): View | undefined {
    this.assumptions.push(({ views }) => isSameRecord(views.get(name), this.base.views.get(name)));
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
      return found.length === seen.length && found.every((item, at) => isSameRecord(item, seen[at]));
    });
  }

  /** The write is prepared again if `holds` is false of the snapshot that it would follow. */
  assume(holds: (latest: Snapshot) => boolean): void {
    this.assumptions.push(holds);
  }

  /** Whether all that it assumes, apart from the rows of `followed` tables, is true of `latest`. */
  holdsOn(latest: Snapshot): boolean {
    return this.assumptions.every((holds) => holds(latest));
  }

  get changes(): Change[] {
    return this.steps.map(({ change }) => change);
  }

  /** Of the tables and views that it changes. */
  get changedNames(): string[] {
    return this.changes.flatMap((change) => ('name' in change ? change.name : []));
  }

  apply(change: Change, terms: Pick<Step, 'removesAll' | 'sharesKey'> = {}): void {
    const meetsOthers = change.kind === 'rows' && (change.deleted ?? terms.sharesKey ?? terms.removesAll);
    const follows = meetsOthers && this.follow(requireTable(this.snapshot, change.name)) ? change.name : undefined;
    const last = this.steps.at(-1)?.change;
    // A statement takes its numbers batch by batch.
    if (change.kind === 'count' && last?.kind === 'count' && last.name === change.name)
      this.steps[this.steps.length - 1] = { change: { ...last, counters: { ...last.counters, ...change.counters } } };
    else this.steps.push({ change, ...terms, follows });
    this.unapplied.push(change);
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

  /** The same for segments that are still being written. A failure to write them is the caller's to meet. */
  ownWhenWritten(segments: Promise<readonly Segment[]>): void {
    this.writing.push(segments.then((written) => this.own(written)).catch(() => undefined));
  }

  /** Removes the files of a draft that will certainly not be committed. */
  async discard(): Promise<void> {
    await Promise.all(this.writing);
    await Promise.allSettled(this.files.map((key) => this.blobs.delete(key)));
  }
}

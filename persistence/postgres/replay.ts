import type { Index } from '../../src/storage/indexes/definition.js';
import { requireTable } from '../../src/storage/snapshot.js';
import { isSameRecord, type Table, type TableColumn } from '../../src/storage/table.js';
import type { Draft } from '../../src/tables/draft.js';
import type { WriteEnvironment } from '../../src/tables/environment.js';
import { addFilledColumn } from '../../src/tables/sync/add-column.js';
import { changeOrigin, type CopiedTable } from '../../src/tables/sync/ledger.js';
import { type Cell, type ChangeSink, NetChanges } from '../../src/tables/sync/net-changes.js';
import type { MessageSpool } from '../../src/tables/sync/spool.js';
import { splitArray } from '../../src/types/array.js';
import { hasCode, quoted } from '../../src/types/errors.js';
import { TYPES } from '../../src/types/sql-type.js';
import type { SourceColumn, SourceTable } from './catalog.js';
import { cannotFollow, type Drift } from './drift.js';
import { RECOPY, Unforeseen } from './failures.js';
import { decodeMessage, type Relation, type RowChange } from './pgoutput.js';

export function sourceOf({ origin }: CopiedTable): SourceTable {
  return origin.details as SourceTable;
}

export function columnFor({ name, type = { name: 'text' } }: SourceColumn): TableColumn {
  return { name, type };
}

/** The index on the columns by which the log names rows. */
export function identityIndex(table: Table, { identity }: SourceTable): Index | undefined {
  const namesOf = ({ keys }: Index) => keys.map(({ column }) => table.columns[column].name);
  return table.indexes.find((index) => index.unique && isSameRecord(namesOf(index), identity));
}

/** How the cells of a relation's messages become those of its table. */
interface Fit {
  /** For each column of the table, its place in the messages. */
  readonly places: readonly number[];
  readonly isKey: readonly boolean[];
  readonly namesRows: boolean;
}

/** Takes one table through the changes of one draft. */
export class TableReplay {
  private sink: ChangeSink | undefined;
  private readonly fits = new Map<Relation, Fit>();
  private readonly known: SourceTable;

  constructor(
    private readonly environment: WriteEnvironment,
    private readonly draft: Draft,
    private table: CopiedTable,
    private readonly drift: Drift = { table: sourceOf(table), additions: [] },
    private readonly openSink: () => ChangeSink = () =>
      new NetChanges(environment, draft, this.table, identityIndex(this.table, this.known)),
  ) {
    this.known = sourceOf(table);
  }

  get source(): SourceTable {
    return this.drift.table;
  }

  isFitted(relation: Relation): boolean {
    return this.fits.has(relation);
  }

  /** Adds the columns that the relation has gained. */
  async fit(relation: Relation): Promise<void> {
    const { source } = this;
    const refusal = (name: string) => cannotFollow(source, `column ${quoted(name)} was changed for a time`, Unforeseen);
    for (const { name, typeOid, modifier } of relation.columns) {
      const column = source.columns.find((each) => each.name === name);
      if (column?.typeOid !== typeOid || column.modifier !== modifier) throw refusal(name);
    }
    await this.widen(relation.columns.length);
    const places = this.table.columns.map(({ name }) => relation.columns.findIndex((each) => each.name === name));
    if (places.includes(-1)) throw refusal(this.table.columns[places.indexOf(-1)].name);
    const isKey = places.map((place) => relation.columns[place].isKey);
    const namesRows = this.table.columns.every(
      ({ name }, at) => isKey[at] || source.identity?.includes(name) === false,
    );
    this.fits.set(relation, { places, isKey, namesRows });
  }

  change(relation: Relation, { kind, old, row }: RowChange): void {
    const { places, isKey, namesRows } = this.fits.get(relation) as Fit;
    const sink = (this.sink ??= this.openSink());
    const cells = row && places.map((place) => row[place]);
    if (cells) this.checkLabels(cells);
    if (cells && kind === 'insert') return sink.insert(cells);
    if (!namesRows) throw cannotFollow(this.source, 'its replica identity was changed');
    const before: Cell[] = places.map((place, at) => (isKey[at] ? (old ?? row)?.[place] : undefined));
    if (cells) sink.update(before, cells);
    else sink.delete(before);
  }

  truncate(oids: readonly number[]): void {
    // The catalog may show partitions that are newer than this point of the log.
    if ([...this.known.parts, ...this.fits.keys()].some(({ oid }) => !oids.includes(oid)))
      throw cannotFollow(this.source, 'only some of its partitions were truncated');
    (this.sink ??= this.openSink()).truncate();
  }

  async flush(): Promise<void> {
    const { sink } = this;
    this.sink = undefined;
    await this.explained(sink?.apply());
  }

  /** Remembers the source as it is now. Columns that no change has brought yet are added only if `isPastDrift`. */
  async finish(isPastDrift: boolean): Promise<void> {
    if (isPastDrift) await this.widen(this.source.columns.length);
    const { length } = this.table.columns;
    const { columns } = this.source;
    const details =
      length === columns.length
        ? this.source
        : { ...this.known, columns: columns.slice(0, length), lastNumber: columns[length].number - 1 };
    if (!isSameRecord(details, this.known)) changeOrigin(this.draft, this.current(), { details });
  }

  /** The log has a label as it was spelled then, and the catalog tells nothing of one that was added and renamed unseen. */
  private checkLabels(cells: readonly Cell[]): void {
    for (const [at, cell] of cells.entries()) {
      const { name, type, labels } = this.source.columns[at];
      if (!labels || !type || typeof cell !== 'string') continue;
      const used = TYPES[type.name].element ? splitArray(cell) : [cell];
      if (used.some((label) => label !== null && !labels.includes(label)))
        throw cannotFollow(this.source, `the type of column ${quoted(name)} was altered`, Unforeseen);
    }
  }

  private current(): CopiedTable {
    return requireTable(this.draft.snapshot, this.table.name) as CopiedTable;
  }

  private async widen(width: number): Promise<void> {
    while (this.table.columns.length < width) {
      await this.flush();
      const { column, fill } = this.drift.additions[this.table.columns.length - this.known.columns.length];
      await this.explained(addFilledColumn(this.environment, this.draft, this.current(), columnFor(column), fill));
      this.table = this.current();
    }
  }

  private async explained(work: Promise<void> | undefined): Promise<void> {
    try {
      await work;
    } catch (error) {
      const isLasting = hasCode(error, 'sql_error') || hasCode(error, 'limit_exceeded');
      throw isLasting ? cannotFollow(this.source, error.message) : error;
    }
  }
}

/** Applies the spool's changes, a chunk at a time. Returns `described` with the relations that the spool describes. */
export async function replay(
  spool: MessageSpool,
  tables: readonly TableReplay[],
  described: ReadonlyMap<number, Relation>,
  ignoresOthers = false,
): Promise<Map<number, Relation>> {
  const relations = new Map(described);
  const byPart = new Map<number, TableReplay[]>();
  for (const table of tables)
    for (const { oid } of table.source.parts) byPart.set(oid, [...(byPart.get(oid) ?? []), table]);
  const tablesOf = (oid: number) => {
    const found = byPart.get(oid) ?? [];
    if (found.length > 0 || ignoresOthers) return found;
    throw new Unforeseen(
      `cannot follow ${relations.get(oid)?.name ?? oid}: it is no longer part of a followed table`,
      RECOPY,
    );
  };

  for await (const chunk of spool.chunks()) {
    for (const bytes of chunk) {
      const message = decodeMessage(bytes);
      if (message?.kind === 'relation') {
        relations.set(message.oid, message);
      } else if (message?.kind === 'truncate') {
        for (const table of new Set(message.oids.flatMap((oid) => byPart.get(oid) ?? []))) table.truncate(message.oids);
      } else if (message) {
        const relation = relations.get(message.oid) as Relation;
        for (const table of tablesOf(message.oid)) {
          if (!table.isFitted(relation)) await table.fit(relation);
          table.change(relation, message);
        }
      }
    }
    for (const table of tables) await table.flush();
  }
  return relations;
}

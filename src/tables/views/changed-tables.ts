import type { Logical, LogicalOf } from '../../plan/logical.js';
import { stacked } from '../../sql/aggregates/grouping.js';
import { requireTable, type Snapshot } from '../../storage/snapshot.js';
import { rowCount, type Table } from '../../storage/table.js';
import { segmentDifference } from '../../storage/table-difference.js';
import type { TableStates } from '../../views/change-plans.js';
import { DIFF, signed } from '../../views/signed-rows.js';
import type { Workbench } from './workbench.js';

type Scan = LogicalOf<'scan'>;

interface Changed {
  readonly rows: number;
  /** These are made when a plan first reads them. */
  readonly before: () => Table;
  readonly parts: () => { readonly table: Table; readonly diff: 1 | -1 }[];
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

/** The tables of `now`, and as they were when `earlier` gave them, with the same columns. */
export class ChangedTables implements TableStates {
  private readonly known = new Map<string, Changed | undefined>();

  constructor(
    private readonly workbench: Workbench,
    private readonly earlier: (name: string) => Table,
    private readonly now: Snapshot,
  ) {}

  /** How many rows came or went. */
  changedRows(name: string): number {
    return this.changed(name)?.rows ?? 0;
  }

  before(scan: Scan): Logical {
    const changed = this.changed(scan.table.name);
    return changed ? { ...scan, table: changed.before() } : this.after(scan);
  }

  after(scan: Scan): Logical {
    return { ...scan, table: requireTable(this.now, scan.table.name) };
  }

  change(scan: Scan): Logical | undefined {
    const parts = this.changed(scan.table.name)?.parts();
    const terms = parts?.map(({ table, diff }) => signed({ ...scan, table }, diff));
    return terms && (terms.length === 1 ? terms[0] : stacked(terms, [...scan.columns, DIFF]));
  }

  private changed(name: string): Changed | undefined {
    if (!this.known.has(name)) this.known.set(name, this.compare(this.earlier(name), requireTable(this.now, name)));
    return this.known.get(name);
  }

  private compare(before: Table, after: Table): Changed | undefined {
    if (before.segments === after.segments) return undefined;
    const { added, removed } = segmentDifference(before.segments, after.segments);
    const rows = rowCount({ segments: added }) + rowCount({ segments: removed });
    if (rows === 0) return undefined;
    const part = (segments: typeof added, diff: 1 | -1) =>
      segments.length > 0 ? [{ table: this.workbench.table({ ...after, indexes: [], segments }), diff }] : [];
    return {
      rows,
      before: once(() => this.workbench.table(before)),
      parts: once(() => [...part(added, 1), ...part(removed, -1)]),
    };
  }
}

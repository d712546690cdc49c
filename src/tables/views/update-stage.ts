import { wholeNumbersOf } from '../../storage/row-ids.js';
import { requireTable } from '../../storage/snapshot.js';
import { rowCount, type Table } from '../../storage/table.js';
import { hasCode } from '../../types/errors.js';
import { ChangePlans } from '../../views/change-plans.js';
import { addedRows, type KeptChange } from '../../views/kept-change.js';
import { Lookups } from '../../views/lookups.js';
import type { Stage } from '../../views/stage.js';
import { StagePlans } from '../../views/stage-plans.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { PendingChanges } from '../pending-changes.js';
import { ChangedTables } from './changed-tables.js';
import { Workbench } from './workbench.js';

/** Up to so many changed rows are a small change. */
const SMALL_ROWS = 2048;
/** Beyond that, and this share of a table, computing everything is faster. */
const LARGEST_SHARE = 0.25;

/** Brings one stage's table up to date in a draft, once the tables that it reads are. */
export class StageUpdate {
  private readonly workbench: Workbench;
  private readonly table: Table;
  private readonly tables: ChangedTables;
  private readonly plans: StagePlans;

  /** `earlier` gives a table as it was when the stage was last up to date. Without it, all is computed again. */
  constructor(
    private readonly environment: WriteEnvironment,
    private readonly draft: Draft,
    private readonly stage: Stage,
    private readonly earlier?: (name: string) => Table,
  ) {
    const { snapshot } = draft;
    this.workbench = new Workbench(environment, draft);
    this.table = requireTable(snapshot, stage.table);
    this.tables = new ChangedTables(this.workbench, earlier ?? ((name) => requireTable(snapshot, name)), snapshot);
    this.plans = new StagePlans(stage, this.table, new ChangePlans(this.tables, new Lookups()));
  }

  async run(): Promise<void> {
    try {
      if (!this.earlier || !(await this.followChanges())) await this.recompute();
    } finally {
      await this.workbench.discard();
    }
  }

  /** False if it has changed nothing, and leaves the work to `recompute`. */
  private async followChanges(): Promise<boolean> {
    const { reads, method } = this.stage;
    const counts = reads.map((name) => this.tables.changedRows(name));
    if (counts.every((rows) => rows === 0)) return true;
    const isMuch = (rows: number, at: number) =>
      rows > SMALL_ROWS && rows > rowCount(requireTable(this.draft.snapshot, reads[at])) * LARGEST_SHARE;
    if (method === 'whole' || counts.some(isMuch)) return false;
    this.workbench.isSmall = counts.every((rows) => rows <= SMALL_ROWS);
    try {
      const change = await this.resultChange();
      return !change || (await this.write(change));
    } catch (error) {
      // On the way, old and new rows meet that never stood together, so only the query itself can tell whether it fails.
      if (hasCode(error, 'sql_error')) return false;
      throw error;
    }
  }

  private async resultChange(): Promise<KeptChange | undefined> {
    const { workbench, plans, stage } = this;
    const input = plans.inputChange();
    const change = input && (await workbench.keep(input));
    if (!change || stage.method === 'copy') return change;
    const breaking = plans.brokenKeys(change);
    const broken = breaking && (await workbench.keep(breaking));
    const readsAll = stage.keys.length === 0 && (broken !== undefined || !stage.shortcut);
    return workbench.keep(plans.resultChange(change, broken?.plan), workbench.isSmall && !readsAll);
  }

  private async recompute(): Promise<void> {
    const { workbench, plans, table } = this;
    workbench.isSmall = false;
    if (table.segments.length > 0) {
      const change = await workbench.keep(plans.recomputedChange());
      if (change && !(await this.write(change))) throw new Error(`${table.name} lacks rows that were read from it`);
      return;
    }
    const pending = new PendingChanges(this.environment, this.draft, table);
    for await (const rows of workbench.rows(plans.rows(), this.stage.columns)) await pending.insert(rows);
    await pending.apply();
  }

  /** False if the table lacks a row that the change removes, as after a release that computes it otherwise. */
  private async write(change: KeptChange): Promise<boolean> {
    const { workbench } = this;
    const pending = new PendingChanges(this.environment, this.draft, this.table);
    let missing = change.removed;
    if (missing > 0) {
      const taken: number[] = [];
      for await (const { columns } of workbench.rows(this.plans.removedRowIds(change))) {
        const [ids, numbers, wanted] = columns.map(wholeNumbersOf);
        const isWanted = (_: number, at: number) =>
          (taken[numbers[at]] = (taken.at(numbers[at]) ?? 0) + 1) <= wanted[at];
        missing -= pending.delete(columns.length > 1 ? ids.filter(isWanted) : ids).length;
        if (missing === 0) break;
      }
    }
    if (missing > 0) return false;
    if (change.added > 0)
      for await (const rows of workbench.rows(addedRows(change), this.stage.columns)) await pending.insert(rows);
    await pending.apply();
    return true;
  }
}

import { inlineShared } from '../../optimizer/inline-shared.js';
import { useIndexes } from '../../optimizer/indexes/use-indexes.js';
import { RULES } from '../../optimizer/optimize.js';
import { pushLimits } from '../../optimizer/push-limits.js';
import type { Attribute } from '../../plan/attribute.js';
import { type Logical, outputOf, queryOf } from '../../plan/logical.js';
import { temporaryTable } from '../../storage/changes.js';
import { wholeNumbersOf } from '../../storage/row-ids.js';
import { requireTable } from '../../storage/snapshot.js';
import type { Table } from '../../storage/table.js';
import type { Batch } from '../../vector/batch.js';
import { stageColumns } from '../../views/program.js';
import { DiffCounts, type KeptChange, Tally } from '../../views/kept-change.js';
import { consolidated } from '../../views/signed-rows.js';
import { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { Insertions } from '../insertions.js';
import { queryRows } from '../query-rows.js';

/** The plans for a small change are written in the order in which they should run, and need only their indexes. */
const SMALL_CHANGE_RULES = [inlineShared, pushLimits, useIndexes];

/** Runs plans over a draft's tables and temporary ones, which are never committed. */
export class Workbench {
  /** Whether the change at hand is small. */
  isSmall = false;
  private readonly temporary: Draft;
  private count = 0;

  constructor(
    private readonly environment: WriteEnvironment,
    draft: Draft,
  ) {
    this.temporary = new Draft(environment.runtime.blobs, draft.snapshot);
  }

  /** A table of any segments that fit the definition. */
  table(table: Pick<Table, 'columns' | 'indexes' | 'segments'>): Table {
    const name = `\0${this.count++}`;
    for (const change of temporaryTable(name, table)) this.temporary.apply(change);
    return requireTable(this.temporary.snapshot, name);
  }

  rows(plan: Logical, columns: readonly Attribute[] = outputOf(plan), isSmall = this.isSmall): AsyncGenerator<Batch> {
    return queryRows(this.environment, this.temporary, queryOf(plan, columns), isSmall ? SMALL_CHANGE_RULES : RULES);
  }

  /** Computes and consolidates a change, whose last column is the diff. Undefined if nothing is left. */
  async keep(change: Logical, isSmall = this.isSmall): Promise<KeptChange | undefined> {
    const columns = outputOf(change);
    const tally = new Tally(columns);
    if (this.isSmall && (await tally.addAll(this.rows(change, columns, isSmall)))) return tally.kept();

    const table: Table = { id: '', name: '', columns: stageColumns({ columns }), indexes: [], segments: [] };
    const insertions = new Insertions(this.environment, this.temporary, table);
    const counts = new DiffCounts();
    for await (const batch of this.rows(consolidated(change), columns, isSmall)) {
      for (const diff of wholeNumbersOf(batch.columns[columns.length - 1])) counts.add(diff);
      await insertions.add(batch);
    }
    return counts.of({ kind: 'scan', table: this.table({ ...table, segments: await insertions.take() }), columns });
  }

  discard(): Promise<void> {
    return this.temporary.discard();
  }
}

import { inlineShared } from '../../optimizer/inline-shared.js';
import { useIndexes } from '../../optimizer/indexes/use-indexes.js';
import { RULES } from '../../optimizer/optimize.js';
import { pushLimits } from '../../optimizer/push-limits.js';
import type { Attribute } from '../../plan/attribute.js';
import { type Logical, outputOf, queryOf } from '../../plan/logical.js';
import { wholeNumbersOf } from '../../storage/row-ids.js';
import { requireTable } from '../../storage/snapshot.js';
import type { Table } from '../../storage/table.js';
import { TYPES } from '../../types/sql-type.js';
import { type Batch, batchBytes } from '../../vector/batch.js';
import { valueAt } from '../../vector/column.js';
import { stageColumns } from '../../views/program.js';
import type { KeptChange } from '../../views/stage-plans.js';
import { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { Insertions } from '../insertions.js';
import { queryRows } from '../query-rows.js';

/** The plans for a small change are written in the order in which they should run, and need only their indexes. */
const SMALL_CHANGE_RULES = [inlineShared, pushLimits, useIndexes];

/** A change up to this size is written into the plans that read it. */
const LISTED_BYTES = 16 * 1024;

function listed(batches: readonly Batch[], columns: readonly Attribute[]): Logical {
  const rows = batches.flatMap((batch) =>
    Array.from({ length: batch.length }, (_, row) =>
      columns.map(({ type }, at) => {
        const value = valueAt(batch.columns[at], row);
        return value === null ? null : TYPES[type].format(value);
      }),
    ),
  );
  return { kind: 'values', columns, rows };
}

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
  table({ columns, indexes, segments }: Pick<Table, 'columns' | 'indexes' | 'segments'>): Table {
    const name = `\0${this.count++}`;
    this.temporary.apply({ kind: 'create', definition: { id: name, name, columns, indexes } });
    this.temporary.apply({ kind: 'rows', name, added: segments });
    return requireTable(this.temporary.snapshot, name);
  }

  rows(plan: Logical, columns: readonly Attribute[] = outputOf(plan), isSmall = this.isSmall): AsyncGenerator<Batch> {
    return queryRows(this.environment, this.temporary, queryOf(plan, columns), isSmall ? SMALL_CHANGE_RULES : RULES);
  }

  /** Computes a change, whose last column is the diff. Undefined if it is empty. */
  async keep(change: Logical, isSmall = this.isSmall): Promise<KeptChange | undefined> {
    const columns = outputOf(change);
    const held: Batch[] = [];
    let spilled: { table: Table; rows: Insertions } | undefined;
    let [bytes, rows, added, removed] = [0, 0, 0, 0];
    for await (const batch of this.rows(change, columns, isSmall)) {
      rows += batch.length;
      for (const diff of wholeNumbersOf(batch.columns[columns.length - 1])) {
        if (diff > 0) added += diff;
        else removed -= diff;
      }
      held.push(batch);
      if (!spilled && (bytes += batchBytes(batch)) <= LISTED_BYTES) continue;
      spilled ??= this.startTable(columns);
      for (const each of held.splice(0)) await spilled.rows.add(each);
    }
    if (rows === 0) return undefined;
    const table = spilled && this.table({ ...spilled.table, segments: await spilled.rows.take() });
    const plan: Logical = table ? { kind: 'scan', table, columns } : listed(held, columns);
    return { plan, added, removed, repeats: added + removed > rows };
  }

  discard(): Promise<void> {
    return this.temporary.discard();
  }

  private startTable(columns: readonly Attribute[]) {
    const table: Table = { id: '', name: '', columns: stageColumns({ columns }), indexes: [], segments: [] };
    return { table, rows: new Insertions(this.environment, this.temporary, table) };
  }
}

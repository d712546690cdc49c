import { randomUUID } from 'node:crypto';
import type { Expression } from '../../expressions/expression.js';
import { computed } from '../../plan/attribute.js';
import { type Logical, projected, queryOf } from '../../plan/logical.js';
import { scanRows, type StoredRows } from '../../sql/statements/changes/target.js';
import { temporaryTable } from '../../storage/changes.js';
import type { SegmentedTable } from '../../storage/indexes/directory.js';
import { applyChanges, EMPTY_SNAPSHOT, requireTable, type Snapshot } from '../../storage/snapshot.js';
import type { Batch } from '../../vector/batch.js';
import type { WriteEnvironment } from '../environment.js';
import { queryRows } from '../query-rows.js';

/** Lets the engine query some columns of some segments, as tables that have no keys for its optimizer to trust. */
export class Excerpts {
  private snapshot: Snapshot;

  /** `committed` is the number of any snapshot that worker threads can open. */
  constructor(
    private readonly environment: WriteEnvironment,
    committed: number,
  ) {
    this.snapshot = { ...EMPTY_SNAPSHOT, number: committed };
  }

  /** Its row ids count places among these segments. */
  add(table: SegmentedTable, positions: readonly number[]): StoredRows {
    const name = randomUUID();
    const pick = <T>(all: readonly T[]) => positions.map((position) => all[position]);
    const segments = table.segments.map((segment) => ({
      ...segment,
      columns: pick(segment.columns),
      keyFiles: undefined,
    }));
    const changes = temporaryTable(name, { columns: pick(table.columns), segments });
    const { uncommitted = [] } = this.snapshot;
    this.snapshot = { ...applyChanges(this.snapshot, changes), uncommitted: [...uncommitted, ...changes] };
    return scanRows(requireTable(this.snapshot, name));
  }

  /** The limits on users' queries do not apply: the work is in proportion to rows that are stored already. */
  rows(input: Logical, values: readonly Expression[]): AsyncGenerator<Batch> {
    const runtime = { ...this.environment.runtime, allowance: { runMs: Infinity, spillBytes: Infinity } };
    const query = queryOf(projected(input, values.map(computed)));
    return queryRows({ ...this.environment, runtime }, { snapshot: this.snapshot }, query);
  }
}

import { randomUUID } from 'node:crypto';
import type { Expression } from '../../expressions/expression.js';
import { computed, reference } from '../../plan/attribute.js';
import { type Logical, projected } from '../../plan/logical.js';
import { scanOf } from '../../sql/from/bind-relation.js';
import type { Change } from '../../storage/changes.js';
import type { SegmentedTable } from '../../storage/indexes/directory.js';
import { withRowIds } from '../../storage/row-ids.js';
import { applyChanges, EMPTY_SNAPSHOT, requireTable, type Snapshot } from '../../storage/snapshot.js';
import type { Batch } from '../../vector/batch.js';
import type { WriteEnvironment } from '../environment.js';
import { queryRows } from '../query-rows.js';

export interface Excerpt {
  readonly plan: Logical;
  readonly values: readonly Expression[];
  /** Counts places among the excerpt's own segments. */
  readonly rowId: Expression;
}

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

  add(table: SegmentedTable, positions: readonly number[]): Excerpt {
    const name = randomUUID();
    const pick = <T>(all: readonly T[]) => positions.map((position) => all[position]);
    const added = table.segments.map((segment) => ({
      ...segment,
      columns: pick(segment.columns),
      keyFiles: undefined,
    }));
    const changes: Change[] = [
      { kind: 'create', definition: { id: name, name, columns: pick(table.columns), indexes: [] } },
      { kind: 'rows', name, added },
    ];
    const { uncommitted = [] } = this.snapshot;
    this.snapshot = { ...applyChanges(this.snapshot, changes), uncommitted: [...uncommitted, ...changes] };
    const { plan, columns } = scanOf(withRowIds(requireTable(this.snapshot, name)));
    const values = columns.map(reference);
    return { plan, values: values.slice(0, -1), rowId: values[positions.length] };
  }

  /** The limits on users' queries do not apply: the work is in proportion to rows that are stored already. */
  rows(input: Logical, values: readonly Expression[]): AsyncGenerator<Batch> {
    const runtime = { ...this.environment.runtime, allowance: { runMs: Infinity, spillBytes: Infinity } };
    const results = values.map(computed);
    const columns = results.map(({ id, expression }) => ({ id, name: '', type: expression.type }));
    return queryRows(
      { ...this.environment, runtime },
      { snapshot: this.snapshot },
      { plan: projected(input, results), columns },
    );
  }
}

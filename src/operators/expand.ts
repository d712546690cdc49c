import { exactSetOverload } from '../functions/registry.js';
import type { RowSet } from '../functions/set-function.js';
import type { ExpandNode } from '../plan/physical.js';
import { hasCode } from '../types/errors.js';
import { type Batch, batchOf, gatherColumn } from '../vector/batch.js';
import { type Column, columnOf, narrowColumn, valueAt } from '../vector/column.js';
import { ColumnBuilder } from '../vector/column-builder.js';
import { Operator } from './operator.js';
import { type Step, WORKING } from './step.js';

interface ExpandState {
  /** How many rows the next input row has given already. */
  readonly given: number;
}

/** The text that one step may make. */
const STEP_BYTES = 2 ** 20;

/** Repeats each input row beside the rows of some functions. Those that end early are padded with NULLs. */
export class Expand extends Operator<ExpandNode, ExpandState> {
  state = { given: 0 };
  private readonly functions = this.node.calls.map(({ name, args }) =>
    exactSetOverload(
      name,
      args.map((position) => this.node.inputs[0].types[position]),
    ),
  );
  /** The calls of the input row with this number, which may take many steps. */
  private open: { readonly row: number; readonly sets: readonly (RowSet | undefined)[] } | undefined;

  private setsOf(batch: Batch, at: number): readonly (RowSet | undefined)[] {
    const row = this.inputs[0].rows + at;
    if (this.open?.row === row) return this.open.sets;
    const sets = this.node.calls.map(({ args }, call) => {
      const values = args.map((position) => valueAt(batch.columns[position], at));
      const { body, takesNulls } = this.functions[call];
      return !takesNulls && values.includes(null) ? undefined : body(...(values as never[]));
    });
    this.open = { row, sets };
    return sets;
  }

  next(): Step {
    const [input] = this.inputs;
    const batch = input.peek();
    if (batch.kind !== 'batch') return batch;
    const { batchRows } = this.context;
    const builders = this.functions.map(({ columns }) =>
      columns.map(({ type }) => new ColumnBuilder(columnOf(type, []))),
    );
    const isFull = () => builders.some((columns) => columns.some((column) => column.bytes > STEP_BYTES));
    const sources = new Int32Array(batchRows);
    const ordinals = new Float64Array(batchRows);
    let [at, count, { given }] = [0, 0, this.state];
    while (at < batch.length && count < batchRows && !isFull()) {
      let sets;
      try {
        sets = this.setsOf(batch, at);
      } catch (error) {
        if (at === 0 || !hasCode(error, 'sql_error')) throw error;
        break;
      }
      const length = Math.max(...sets.map((set) => set?.length ?? 0));
      const end = Math.min(length, given + batchRows - count);
      sets.forEach((set, call) =>
        builders[call].forEach((builder, column) => this.fill(builder, set, call, column, given, end)),
      );
      for (; given < end; count++) [sources[count], ordinals[count]] = [at, ++given];
      if (given === length) [at, given] = [at + 1, 0];
    }
    input.take(at);
    this.state = { given };
    if (count === 0) return WORKING;
    const made = [...builders.flat().map((builder) => builder.column()), narrowColumn(ordinals.subarray(0, count))];
    const columns = this.node.output.map((position): Column =>
      position < batch.columns.length
        ? gatherColumn(batch.columns[position], sources.subarray(0, count))
        : made[position - batch.columns.length],
    );
    return batchOf(columns, count);
  }

  private fill(
    builder: ColumnBuilder,
    set: RowSet | undefined,
    call: number,
    column: number,
    start: number,
    end: number,
  ) {
    const present = Math.max(start, Math.min(end, set?.length ?? 0));
    if (set && present > start) builder.append(set.slice(column, start, present));
    if (present === end) return;
    builder.append(columnOf(this.functions[call].columns[column].type, new Array<null>(end - present).fill(null)));
  }
}

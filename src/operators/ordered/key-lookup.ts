import { compareValues, TYPES, type Value } from '../../types/sql-type.js';
import { type Batch, emptyBatch } from '../../vector/batch.js';
import { type Column, valueAt } from '../../vector/column.js';
import { concatBatches } from '../../vector/column-builder.js';
import { countLeading } from '../../vector/search.js';
import type { Input } from '../operator.js';
import { Blocked } from '../step.js';
import { AlignedScan } from './aligned-scan.js';
import { Gathering } from './gathering.js';

/** The right side of a merge join. The segments' statistics tell which one morsel can have a key, and only that is run. */
export class KeyLookup {
  private readonly gathering: Gathering;
  private knownHighs: readonly Value[] | undefined;
  /** `rows` is absent while they are gathered. */
  private current: { readonly morsel: number; rows?: Batch } | undefined;

  constructor(
    private readonly input: Input,
    private readonly key: number,
  ) {
    this.gathering = new Gathering(input);
  }

  /** The greatest key of each morsel but the last. The key's type may be wider than the column's, but reads its text. */
  private get highs(): readonly Value[] {
    if (this.knownHighs) return this.knownHighs;
    let source = this.input.operator;
    while (!(source instanceof AlignedScan)) source = source.inputs[0].operator;
    const type = TYPES[this.input.operator.node.types[this.key]];
    return (this.knownHighs = source.keyChunks.slice(0, -1).map(({ max }) => type.parse(max as string)));
  }

  /** Rows among which are all that match the first `count` of some ascending keys. */
  rowsFor(keys: Column): { readonly rows: Batch; readonly count: number } | Blocked {
    const { highs } = this;
    const isAbove = (row: number, morsel: number) =>
      morsel < highs.length && compareValues(valueAt(keys, row) as Value, highs[morsel]) > 0;
    const morsel = countLeading(highs.length, (each) => isAbove(0, each));
    const rows = this.rowsOf(morsel);
    if (rows instanceof Blocked) return rows;
    return { rows, count: countLeading(keys.values.length, (row) => !isAbove(row, morsel)) };
  }

  private rowsOf(morsel: number): Batch | Blocked {
    const { operator } = this.input;
    if (this.current?.morsel !== morsel) {
      if (operator.morsels().length > 0) operator.restrict(morsel, morsel + 1);
      this.current = { morsel };
    }
    if (this.current.rows) return this.current.rows;
    const step = this.gathering.gather(() => true);
    if (step instanceof Blocked) return step;
    const { batches } = this.gathering;
    this.gathering.release();
    return (this.current.rows = batches.length > 0 ? concatBatches(batches) : emptyBatch(operator.node.types));
  }
}

import { call, columnRef, type Expression, isNull, literal, logical } from '../../expressions/expression.js';
import { selectRows } from '../../expressions/select.js';
import type { TypeName } from '../../types/sql-type.js';
import { type Batch, batchBytes, gatherBatch } from '../../vector/batch.js';
import { valueAt } from '../../vector/column.js';
import { type SortKey, sortOrder } from '../../vector/sort.js';
import { RowBuffer } from './sink.js';

/** Keeps the first `top` rows in key order. Once it has that many, the last one's first key filters what comes. */
export class TopSink extends RowBuffer {
  private rows = 0;
  private mayEnter: Expression | undefined;

  constructor(
    maxBytes: number,
    private readonly keys: readonly SortKey[],
    private readonly types: readonly TypeName[],
    private readonly top: number,
  ) {
    super(maxBytes, (rows) => gatherBatch(rows, sortOrder(rows, keys).subarray(0, top)));
  }

  override add(batch: Batch): number {
    const selected = this.mayEnter && selectRows(this.mayEnter, batch);
    if (selected?.length === 0) return batch.length;
    const candidates = selected ? gatherBatch(batch, selected) : batch;
    const taken = super.add(candidates);
    this.rows += taken;
    if (this.rows >= this.top * 2 || this.batches.length > 64) this.trim();
    return taken === candidates.length ? batch.length : (selected?.[taken] ?? taken);
  }

  private trim(): void {
    const best = this.finish();
    this.keep(best, batchBytes(best));
    this.rows = best.length;
    if (best.length < this.top) return;
    const { column, descending, nullsFirst } = this.keys[0];
    const type = this.types[column];
    const key = columnRef(column, type);
    const last = valueAt(best.columns[column], best.length - 1);
    if (last === null) {
      this.mayEnter = nullsFirst ? isNull(key) : undefined;
      return;
    }
    // With one key, a tie comes too late to enter.
    const test = (descending ? '>' : '<') + (this.keys.length > 1 ? '=' : '');
    const comparable = type === 'varchar' ? 'text' : type;
    const reaches = call(test, columnRef(column, comparable), literal(last, comparable));
    this.mayEnter = nullsFirst ? logical('or', [isNull(key), reaches]) : reaches;
  }
}

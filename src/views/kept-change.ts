import type { Attribute } from '../plan/attribute.js';
import { filtered, type Logical } from '../plan/logical.js';
import { wholeNumbersOf } from '../storage/row-ids.js';
import { TYPES } from '../types/sql-type.js';
import { type Batch, batchBytes } from '../vector/batch.js';
import { valueAt } from '../vector/column.js';
import { IS_ADDED, repeated } from './signed-rows.js';

/** A consolidated change that has been computed, and is not empty. */
export interface KeptChange {
  /** A list of values, or a scan. */
  readonly plan: Logical;
  /** How many rows it adds and removes. */
  readonly added: number;
  readonly removed: number;
  /** Whether any diff is other than 1 or -1. */
  readonly repeats: boolean;
}

export function addedRows({ plan, repeats }: KeptChange): Logical {
  const added = filtered(plan, [IS_ADDED]);
  return repeats ? repeated(added) : added;
}

export class DiffCounts {
  private added = 0;
  private removed = 0;
  private repeats = false;

  add(diff: number): void {
    if (diff > 0) this.added += diff;
    else this.removed -= diff;
    this.repeats ||= Math.abs(diff) > 1;
  }

  of(plan: Logical): KeptChange | undefined {
    const { added, removed, repeats } = this;
    return added + removed > 0 ? { plan, added, removed, repeats } : undefined;
  }
}

const LISTED_BYTES = 64 * 1024;

/** Consolidates a small change by the text of its rows, which is then written into the plans that read it. */
export class Tally {
  private readonly rows = new Map<string, { readonly texts: readonly (string | null)[]; diff: number }>();

  /** The last column is the diff. */
  constructor(private readonly columns: readonly Attribute[]) {}

  /** False if there are too many. */
  async addAll(batches: AsyncIterable<Batch>): Promise<boolean> {
    const values = this.columns.slice(0, -1);
    let bytes = 0;
    for await (const batch of batches) {
      if ((bytes += batchBytes(batch)) > LISTED_BYTES) return false;
      for (const [row, diff] of wholeNumbersOf(batch.columns[values.length]).entries()) {
        const texts = values.map(({ type }, at) => {
          const value = valueAt(batch.columns[at], row);
          return value === null ? null : TYPES[type].format(value);
        });
        const key = JSON.stringify(texts);
        this.rows.set(key, { texts, diff: diff + (this.rows.get(key)?.diff ?? 0) });
      }
    }
    return true;
  }

  kept(): KeptChange | undefined {
    const left = [...this.rows.values()].filter(({ diff }) => diff !== 0);
    const counts = new DiffCounts();
    for (const { diff } of left) counts.add(diff);
    return counts.of({
      kind: 'values',
      columns: this.columns,
      rows: left.map(({ texts, diff }) => [...texts, String(diff)]),
    });
  }
}

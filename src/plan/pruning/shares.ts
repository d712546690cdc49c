import { layoutOf, type Placed } from '../../storage/partitions/layout.js';
import { rowCount, type Table } from '../../storage/table.js';
import type { Cut } from './bounds.js';
import { segmentsAt } from './choose-segments.js';

/** Some leaves of a table, by their places, and what tells which of them belong together. */
export interface Divided {
  readonly table: Table;
  readonly leaves: readonly number[];
  readonly cut: Cut;
}

/** The rows of several tables that have the same bounds. */
export interface Share {
  /** For each table, the places of its leaves. */
  readonly leaves: readonly number[][];
  rows: number;
}

const boundTexts = new WeakMap<object, string>();

/** The same for bounds that are written alike. */
export function boundKey({ partition: { bound } }: Pick<Placed, 'partition'>): string {
  const text = boundTexts.get(bound) ?? JSON.stringify(bound);
  boundTexts.set(bound, text);
  return text;
}

function shareKey(leaf: Placed, cut: Cut): string {
  if (cut === 'second' || !leaf.parent) return boundKey(leaf);
  return cut === 'first' ? boundKey(leaf.parent) : boundKey(leaf.parent) + boundKey(leaf);
}

/** The shares that have rows, in the order in which the tables have them. */
export function sharesOf(tables: readonly Divided[]): Share[] {
  const shares = new Map<string, Share>();
  for (const [at, { table, leaves, cut }] of tables.entries()) {
    const placed = table.partitioning ? layoutOf(table.partitioning).leaves : [];
    for (const place of leaves) {
      const rows = rowCount({ segments: segmentsAt(table, [place]) });
      if (rows === 0) continue;
      const key = shareKey(placed[place], cut);
      const share = shares.get(key) ?? { leaves: tables.map(() => []), rows: 0 };
      shares.set(key, share);
      share.leaves[at].push(place);
      share.rows += rows;
    }
  }
  return [...shares.values()];
}

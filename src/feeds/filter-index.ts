import type { Batch } from '../vector/batch.js';
import type { RowFilter } from './row-filter.js';

/** Readers by their filters, so that finding those whom some rows concern does not depend on how many others there are. */
export class FilterIndex<Reader extends { readonly filter: RowFilter }> {
  readonly all = new Set<Reader>();
  /** By the columns that they match, then by the hash of the values. */
  private readonly groups = new Map<string, { filter: RowFilter; byHash: Map<number, Set<Reader>> }>();

  add(reader: Reader): void {
    const { filter } = reader;
    const group = this.groups.get(filter.keysText) ?? { filter, byHash: new Map<number, Set<Reader>>() };
    group.byHash.set(filter.hash, (group.byHash.get(filter.hash) ?? new Set<Reader>()).add(reader));
    this.groups.set(filter.keysText, group);
    this.all.add(reader);
  }

  delete(reader: Reader): void {
    const { keysText, hash } = reader.filter;
    const byHash = this.groups.get(keysText)?.byHash;
    const alike = byHash?.get(hash);
    alike?.delete(reader);
    if (alike?.size === 0) byHash?.delete(hash);
    if (byHash?.size === 0) this.groups.delete(keysText);
    this.all.delete(reader);
  }

  /** All whose filter matches one of the rows, and hardly any other. */
  concernedBy(rows: Batch): Reader[] {
    return [...this.groups.values()].flatMap(({ filter, byHash }) =>
      [...filter.hashesIn(rows)].flatMap((hash) => [...(byHash.get(hash) ?? [])]),
    );
  }
}

import { ignoreDamage } from '../storage/records.js';
import type { ExportStore } from './export-store.js';

/** The snapshots before a horizon that unfinished exports read. An export's definition is its pin. */
export async function pinnedByExports(store: ExportStore, horizon: number): Promise<number[]> {
  const pinned: number[] = [];
  for (const { id } of horizon > 0 ? await store.list() : []) {
    const definition = await store.definition(id).catch(ignoreDamage);
    if (!definition || definition.snapshot >= horizon) continue;
    if (!(await store.open(id).catch(ignoreDamage))?.ending) pinned.push(definition.snapshot);
  }
  return pinned;
}

import { randomUUID } from 'node:crypto';
import type { Snapshot } from '../../storage/snapshot.js';
import type { Origin, Sync } from '../../storage/sync.js';
import { definitionOf, type Table } from '../../storage/table.js';
import { DogearError, quoted } from '../../types/errors.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';

export type CopiedTable = Table & { readonly origin: Origin };

/** The tables that a sync has made, the staged ones too. */
export function tablesOf({ tables }: Snapshot, sync: string): CopiedTable[] {
  return [...tables.values()].filter((table): table is CopiedTable => table.origin?.sync === sync);
}

export function changeOrigin(draft: Draft, table: CopiedTable, changes: Partial<Origin>): void {
  draft.table(table.name);
  const definition = { ...definitionOf(table), origin: { ...table.origin, ...changes } };
  draft.apply({ kind: 'alter', name: table.name, definition });
}

/** Makes the commits of one sync. Each follows the last that this process saw, so of two processes only one can go on. */
export class Ledger {
  constructor(
    readonly environment: WriteEnvironment,
    readonly name: string,
    private last: Sync | undefined,
  ) {}

  get sync(): Sync {
    if (!this.last) throw new Error('the sync has not begun');
    return this.last;
  }

  /** Commits the draft together with the changes to the sync that `prepare` returns. It may be called several times. */
  async commit(prepare: (draft: Draft) => Partial<Sync> | Promise<Partial<Sync>>): Promise<void> {
    const { name, last } = this;
    const isUnmoved = ({ syncs }: Snapshot) => syncs?.get(name)?.version === last?.version;
    const committed = await this.environment.committer.write(async (draft) => {
      if (!isUnmoved(draft.base))
        throw new DogearError('too_busy', `another process has written the copy ${quoted(name)} meanwhile`);
      draft.assume(isUnmoved);
      const sync = { ...last, ...(await prepare(draft)), name, version: randomUUID() } as Sync;
      draft.apply({ kind: 'sync', sync });
      return { sync };
    });
    this.last = committed.sync;
  }
}

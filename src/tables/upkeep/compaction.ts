import type { Snapshot } from '../../storage/snapshot.js';
import type { Table } from '../../storage/table.js';
import { Precedence } from '../commits/precedence.js';
import { takeTurn, type WriteEnvironment } from '../environment.js';
import { commitMerges, discardMerges, writeMerge, type Written } from './merge.js';
import { type Merge, MergePolicy } from './merge-policy.js';

/** One commit takes merges until it has so many, or so many full segments' worth. */
const COMMIT_MERGES = 256;
const COMMIT_SIZE = 32;

export interface Outcome {
  readonly committed: readonly Written[];
  /** Another commit came in their way. */
  readonly lost: number;
}

/** Carries out merges, some at a time. */
export class Compaction {
  readonly policy: MergePolicy;
  private readonly precedence: Precedence;

  constructor(private readonly environment: WriteEnvironment) {
    this.policy = new MergePolicy(environment.segmentRows);
    this.precedence = new Precedence(environment.runtime.blobs);
  }

  /** Makes one commit of the first merges that `choose` finds in the latest state of a table. Undefined if it finds none. */
  step(name: string, choose: (table: Table) => Merge[]): Promise<Outcome | undefined> {
    const { environment } = this;
    const { catalog } = environment.runtime;
    return catalog.hold(undefined, async (base) => {
      const table = base.tables.get(name);
      const merges = table ? choose(table) : [];
      if (!table || merges.length === 0) return undefined;
      const written = await this.write(base, table, merges);
      await this.precedence.giveWay([name]);
      // If this throws, the commit may have been made, so its files must stay.
      const committed = await commitMerges(catalog, base, name, written);
      const lost = written.filter((merge) => !committed.includes(merge));
      await discardMerges(environment, lost);
      return { committed, lost: lost.length };
    });
  }

  private async write(base: Snapshot, table: Table, merges: readonly Merge[]): Promise<Written[]> {
    const written: Written[] = [];
    let size = 0;
    try {
      for (const sources of merges.slice(0, COMMIT_MERGES)) {
        if (size >= COMMIT_SIZE) break;
        await takeTurn(this.environment);
        written.push(await writeMerge(this.environment, base, table, sources));
        size += this.policy.totalSize(sources);
      }
      return written;
    } catch (error) {
      await discardMerges(this.environment, written);
      throw error;
    }
  }
}

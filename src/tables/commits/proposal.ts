import type { Change } from '../../storage/changes.js';
import { withDeleted } from '../../storage/delete-vector.js';
import type { Stores } from '../../storage/indexes/key-files.js';
import { applyChanges, requireTable, type Snapshot } from '../../storage/snapshot.js';
import type { Draft, Step } from '../draft.js';
import { TableHistory } from './table-history.js';

/** A finished draft's changes, as they would be made on `base`. */
export class Proposal {
  constructor(
    private readonly stores: Stores,
    readonly draft: Draft,
    readonly base: Snapshot = draft.base,
    private readonly steps: readonly Step[] = draft.steps,
  ) {}

  get changes(): Change[] {
    return this.steps.map(({ change }) => change);
  }

  /**
   * The same write after some others, which turn `base` into `target`. Undefined unless running it there would have had
   * the same outcome.
   */
  async after(meanwhile: readonly Change[], target: Snapshot): Promise<Proposal | undefined> {
    const steps = meanwhile.length === 0 ? this.steps : await this.stepsAfter(meanwhile, target);
    return steps && new Proposal(this.stores, this.draft, target, steps);
  }

  private async stepsAfter(meanwhile: readonly Change[], target: Snapshot): Promise<Step[] | undefined> {
    const { draft } = this;
    if (draft.rebase) return draft.rebase(target)?.map((change) => ({ change }));
    if (!draft.holdsOn(target)) return undefined;
    const histories = new Map<string, TableHistory>();
    for (const [name, readers] of draft.followed) {
      const history = TableHistory.of(requireTable(this.base, name), meanwhile);
      if (!history) return undefined;
      const touched = readers.length > 0 ? history.touched() : [];
      for (const sees of touched.length > 0 ? readers : []) if (await sees(touched)) return undefined;
      histories.set(name, history);
    }
    const steps: Step[] = [];
    let snapshot = target;
    for (const original of this.steps) {
      const last = steps.at(-1);
      if (last) snapshot = applyChanges(snapshot, [last.change]);
      const history = original.follows === undefined ? undefined : histories.get(original.follows);
      const step = history ? await this.moved(original, history, snapshot) : original;
      if (!step) return undefined;
      steps.push(step);
    }
    return steps;
  }

  private async moved(step: Step, history: TableHistory, snapshot: Snapshot): Promise<Step | undefined> {
    const { change, removesAll, sharesKey } = step;
    if (change.kind !== 'rows') return step;
    const { segments } = requireTable(snapshot, change.name);
    if (removesAll) return { ...step, change: { ...change, removed: segments.map(({ id }) => id) } };
    const deleted = change.deleted && (await history.follow(this.stores, change.deleted));
    if (change.deleted && !deleted) return undefined;
    if (sharesKey) {
      const ids = history.arrivals();
      const arrived = segments.flatMap((segment) => {
        if (!ids.has(segment.id)) return [];
        return deleted && Object.hasOwn(deleted, segment.id) ? withDeleted(segment, deleted[segment.id]) : segment;
      });
      if (arrived.length > 0 && (await sharesKey(arrived))) return undefined;
    }
    return { ...step, change: { ...change, deleted } };
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from '../../storage/catalog.js';
import type { Change } from '../../storage/changes.js';
import type { Receipt } from '../../storage/log/commit.js';
import { applyChanges, type Snapshot } from '../../storage/snapshot.js';
import type { Precedence } from './precedence.js';
import type { Proposal } from './proposal.js';

export interface Prepared {
  readonly proposal: Proposal;
  readonly reply: object;
}

export interface Submission {
  /** Undefined once it is out of date. */
  prepared: Prepared | undefined;
  readonly idempotency?: Omit<Receipt, 'reply'>;
  /** For a write that is quick enough to be prepared while the others wait. */
  readonly prepareOn?: (base: Snapshot) => Promise<Prepared>;
}

export type Outcome =
  | { readonly kind: 'committed'; readonly snapshot: number; readonly reply: object }
  /** Nothing was written. */
  | { readonly kind: 'outdated' }
  /** If `mayBeCommitted`, its files must stay. */
  | { readonly kind: 'failed'; readonly error: unknown; readonly mayBeCommitted?: true };

interface Member extends Submission {
  readonly settle: (outcome: Outcome) => void;
}

/** The writes of one attempt at a slot of the log, one after another. */
interface Round {
  /** The latest snapshot with the changes so far. */
  snapshot: Snapshot;
  readonly changes: Change[];
  readonly receipts: Receipt[];
  /** What was prepared on this round's changes, and so is lost with it. */
  readonly dependent: Proposal[];
}

const GROUP_WRITES = 64;
/** A group that has lost so many slots to other processes asks them to wait. */
const LOSSES_BEFORE_CLAIM = 12;

/** The proposal on a later committed snapshot. */
export async function caughtUp(catalog: Catalog, proposal: Proposal, latest: Snapshot): Promise<Proposal | undefined> {
  const meanwhile: Change[] = [];
  for (let number = proposal.base.number + 1; number <= latest.number; number++) {
    const changes = await catalog.changesOf(number);
    if (!changes) return undefined;
    for (const change of changes) meanwhile.push(change);
  }
  return proposal.after(meanwhile, latest);
}

/** Commits one process's writes in groups: those that arrive while a commit is being stored share the next. */
export class CommitQueue {
  private readonly waiting: Member[] = [];
  private isRunning = false;

  constructor(
    private readonly catalog: Catalog,
    private readonly precedence: Precedence,
  ) {}

  submit(submission: Submission): Promise<Outcome> {
    return new Promise((settle) => {
      this.waiting.push({ ...submission, settle });
      if (!this.isRunning) void this.run();
    });
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    while (this.waiting.length > 0) {
      const group = this.waiting.splice(0, GROUP_WRITES);
      await this.commit(group).catch((error: unknown) => {
        for (const { settle } of group) settle({ kind: 'failed', error, mayBeCommitted: true });
      });
    }
    this.isRunning = false;
  }

  /** No outcome is told before the commit stands, since even an error may rest on an earlier member's changes. */
  private async commit(group: readonly Member[]): Promise<void> {
    let release: (() => Promise<void>) | undefined;
    try {
      for (let losses = 0; ; losses++) {
        if (losses >= LOSSES_BEFORE_CLAIM) release ??= await this.precedence.claim('all');
        else if (losses > 1) await sleep(Math.random() * losses);
        const latest = await this.catalog.latest();
        const round: Round = { snapshot: latest, changes: [], receipts: [], dependent: [] };
        const outcomes: Outcome[] = [];
        for (const member of group)
          outcomes.push(await this.join(round, member, latest).catch((error: unknown) => ({ kind: 'failed', error })));
        const { changes, receipts } = round;
        const isEmpty = changes.length === 0 && receipts.length === 0;
        if (isEmpty || (await this.catalog.commit(latest, changes, receipts))) {
          const snapshot = latest.number + Number(!isEmpty);
          for (const [at, outcome] of outcomes.entries())
            group[at].settle(outcome.kind === 'committed' ? { ...outcome, snapshot } : outcome);
          return;
        }
        await Promise.all(round.dependent.map(({ draft }) => draft.discard()));
      }
    } finally {
      await release?.();
    }
  }

  private async join(round: Round, member: Member, latest: Snapshot): Promise<Outcome> {
    const { idempotency } = member;
    if (idempotency) {
      const { key } = idempotency;
      if (round.receipts.some((other) => other.key === key) || (await this.catalog.findReceipt(key)))
        return { kind: 'outdated' };
    }
    const prepared = (await this.validated(round, member, latest)) ?? (await this.preparedAgain(round, member));
    if (!prepared) return { kind: 'outdated' };
    const { changes } = prepared.proposal;
    const snapshot = applyChanges(round.snapshot, changes);
    for (const change of changes) round.changes.push(change);
    round.snapshot = { ...snapshot, uncommitted: [...round.changes] };
    if (idempotency) round.receipts.push({ ...idempotency, reply: prepared.reply });
    return { kind: 'committed', snapshot: latest.number, reply: prepared.reply };
  }

  private async validated(round: Round, member: Member, latest: Snapshot): Promise<Prepared | undefined> {
    if (!member.prepared) return undefined;
    const { proposal: earlier, reply } = member.prepared;
    const current = await caughtUp(this.catalog, earlier, latest);
    const proposal = await current?.after(round.changes, round.snapshot);
    // What has been validated against committed changes need not be again, if the slot is lost.
    member.prepared = current && proposal && { proposal: current, reply };
    if (!proposal) await earlier.draft.discard();
    return proposal && { proposal, reply };
  }

  private async preparedAgain(round: Round, { prepareOn }: Member): Promise<Prepared | undefined> {
    const prepared = await prepareOn?.(round.snapshot);
    if (prepared) round.dependent.push(prepared.proposal);
    return prepared;
  }
}

import type { BlobStore } from '../storage/blob-store.js';
import { Cache } from '../storage/cache.js';
import type { Catalog } from '../storage/catalog.js';
import type { Stores } from '../storage/indexes/key-files.js';
import type { Snapshot } from '../storage/snapshot.js';
import { DogearError, reusedIdempotencyKey } from '../types/errors.js';
import { caughtUp, CommitQueue, type Outcome, type Prepared } from './commits/commit-queue.js';
import { Precedence } from './commits/precedence.js';
import { Proposal } from './commits/proposal.js';
import { Draft } from './draft.js';
import { checkLeavesFollowedTables } from './sync/guard.js';

export interface Idempotency {
  /** The caller and its `Idempotency-Key`. */
  readonly key: string;
  /** A hash of the request. */
  readonly fingerprint: string;
}

export type Committed<Reply> = Reply & { readonly snapshot: number };

interface Write {
  readonly prepare: (draft: Draft) => Promise<object>;
  readonly idempotency?: Idempotency;
  /** Whether preparing it again takes about as long as the first time. */
  readonly isRepeatable: boolean;
  /** The tables that it changed or read when it was last prepared, unless it is upkeep, for which nobody should wait. */
  tables?: readonly string[];
  /** Ends its claim to precedence. */
  release?: () => Promise<void>;
}

const ATTEMPTS = 20;
/** A write that was prepared so often in vain asks those that change its tables to wait. */
const ATTEMPTS_BEFORE_CLAIM = 2;
/** A write that takes longer to prepare does as little as it can while others wait. */
const QUICK_MS = 250;

/** Commits writes so that they are serializable, across processes too, and so that a retry is applied once. */
export class Committer {
  private readonly stores: Stores;
  private readonly precedence: Precedence;
  private readonly queue: CommitQueue;

  constructor(
    blobs: BlobStore,
    private readonly catalog: Catalog,
    /** Adds to each write the changes that follow from it. */
    private readonly derive?: (draft: Draft) => Promise<void>,
  ) {
    // It reads only segments that are being replaced, so it keeps none.
    this.stores = { blobs, cache: new Cache(0) };
    this.precedence = new Precedence(blobs);
    this.queue = new CommitQueue(catalog, this.precedence);
  }

  /** Runs `prepare` on the latest snapshot, and again if another write has changed what it looked at. */
  async write<Reply extends object>(
    prepare: (draft: Draft) => Promise<Reply>,
    idempotency?: Idempotency,
    { isRepeatable = false } = {},
  ): Promise<Committed<Reply>> {
    const write: Write = { prepare, idempotency, isRepeatable };
    try {
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (attempt >= ATTEMPTS_BEFORE_CLAIM && write.tables) write.release ??= await this.claim(write.tables);
        const outcome = await this.catalog.hold(undefined, (base) => this.attempt(write, base));
        if (outcome.kind === 'committed') return { snapshot: outcome.snapshot, ...(outcome.reply as Reply) };
      }
    } finally {
      await write.release?.();
    }
    const message = 'other writes kept changing the rows that this one reads; nothing was written';
    throw new DogearError('too_busy', message, { sqlstate: '40001' });
  }

  /** Waits for its turn behind the claims on its own tables, and goes on without one while there is a claim on others. */
  private async claim(tables: readonly string[]): Promise<Write['release']> {
    for (;;) {
      const release = await this.precedence.claim(tables);
      if (release || !(await this.precedence.giveWay(tables))) return release;
    }
  }

  private async attempt(write: Write, base: Snapshot): Promise<Outcome> {
    const { idempotency } = write;
    const receipt = idempotency && (await this.catalog.findReceipt(idempotency.key));
    if (receipt) {
      if (receipt.fingerprint !== idempotency.fingerprint) throw reusedIdempotencyKey();
      return { kind: 'committed', snapshot: receipt.snapshot, reply: receipt.reply as object };
    }
    void this.precedence.look();
    const started = performance.now();
    const prepared = await this.prepared(write, base);
    const isQuick = performance.now() - started < QUICK_MS;
    const { draft } = prepared.proposal;
    if (draft.steps.length === 0 && !idempotency)
      return { kind: 'committed', snapshot: base.number, reply: prepared.reply };
    write.tables = draft.rebase ? undefined : [...draft.tableNames];
    if (!write.release) await this.precedence.giveWay(draft.changedNames);

    const proposal = isQuick ? prepared.proposal : await this.nearlyCaughtUp(prepared.proposal);
    const prepareOn = isQuick && write.isRepeatable ? (later: Snapshot) => this.prepared(write, later) : undefined;
    const outcome: Outcome = proposal
      ? await this.queue.submit({ prepared: { ...prepared, proposal }, idempotency, prepareOn })
      : { kind: 'outdated' };
    if (outcome.kind === 'outdated' || (outcome.kind === 'failed' && !outcome.mayBeCommitted)) await draft.discard();
    if (outcome.kind === 'failed') throw outcome.error;
    return outcome;
  }

  private async prepared({ prepare }: Write, base: Snapshot): Promise<Prepared> {
    const draft = new Draft(this.stores.blobs, base);
    try {
      const reply = await prepare(draft);
      checkLeavesFollowedTables(draft);
      await this.derive?.(draft);
      return { reply, proposal: new Proposal(this.stores, draft) };
    } catch (error) {
      await draft.discard();
      throw error;
    }
  }

  /** Validates against the commits of a long wait before others have to wait for that. */
  private async nearlyCaughtUp(proposal: Proposal): Promise<Proposal | undefined> {
    const closer = await caughtUp(this.catalog, proposal, await this.catalog.latest());
    return closer && caughtUp(this.catalog, closer, await this.catalog.latest());
  }
}

import type { BlobStore } from '../storage/blob-store.js';
import type { Catalog } from '../storage/catalog.js';
import { DogearError, reusedIdempotencyKey } from '../types/errors.js';
import { Draft } from './draft.js';

export interface Idempotency {
  /** The caller and its `Idempotency-Key`. */
  readonly key: string;
  /** A hash of the request. */
  readonly fingerprint: string;
}

export type Committed<Reply> = Reply & { readonly snapshot: number };

const ATTEMPTS = 20;

/** Commits writes so that they are serializable, across processes too, and so that a retry is applied once. */
export class Committer {
  /** This process's commits take turns, which saves them racing each other for a slot of the log. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly blobs: BlobStore,
    private readonly catalog: Catalog,
  ) {}

  /** Runs `prepare` on the latest snapshot, and again if another write has changed what it looked at. */
  async write<Reply extends object>(
    prepare: (draft: Draft) => Promise<Reply>,
    idempotency?: Idempotency,
  ): Promise<Committed<Reply>> {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const draft = new Draft(this.blobs, await this.catalog.latest());
      const receipt = idempotency && (await this.catalog.findReceipt(idempotency.key));
      if (receipt) {
        if (receipt.fingerprint === idempotency.fingerprint)
          return { snapshot: receipt.snapshot, ...(receipt.reply as Reply) };
        throw reusedIdempotencyKey();
      }
      const reply = await prepare(draft).catch(async (error: unknown) => {
        await draft.discard();
        throw error;
      });
      // If this throws, the commit may have been made, so its files must stay.
      const commit = this.turn.then(() => this.commit(draft, reply, idempotency));
      this.turn = commit.catch(() => undefined);
      const snapshot = await commit;
      if (snapshot !== undefined) return { snapshot, ...reply };
      await draft.discard();
    }
    throw new DogearError(
      'too_busy',
      'other writes kept changing the tables that this one reads; nothing was written',
      {
        sqlstate: '40001',
      },
    );
  }

  /** The new snapshot's number, or undefined if the draft is out of date. */
  private async commit(draft: Draft, reply: object, idempotency?: Idempotency): Promise<number | undefined> {
    if (draft.changes.length === 0 && !idempotency) return draft.base.number;
    for (;;) {
      const latest = await this.catalog.latest();
      if (!draft.holdsOn(latest) || (idempotency && (await this.catalog.findReceipt(idempotency.key))))
        return undefined;
      if (await this.catalog.commit(latest, draft.changes, idempotency && [{ ...idempotency, reply }]))
        return latest.number + 1;
    }
  }
}

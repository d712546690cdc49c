import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { findPinned, type Pin, PINS_AT_ONCE, sweepWhileWorthwhile } from '../../src/cursors/pins.js';
import type { StateStore, StoredCheckpoint, StoredCursor } from '../../src/cursors/state-store.js';
import { reaching } from '../unavailable.js';
import { connectRedis, type RedisConnection } from './connection.js';

type Keys = [cursor: string, slots: string];

interface Scripts {
  readCursor(...args: [...Keys, row: number, withDefinition: number]): Promise<[string | null, string | null] | null>;
  saveCursor(
    ...args: [...Keys, row: number, step: number, checkpoint: string, ...creation: (string | number)[]]
  ): Promise<number>;
}

function script(name: string) {
  return { numberOfKeys: 2, lua: readFileSync(createRequire(import.meta.url).resolve(`#redis/${name}.lua`), 'utf8') };
}

/**
 * Cursors in Redis: for each, a hash with its definition and checkpoints, and a sorted set that finds them by row. One more
 * sorted set has the ids of all, scored by the snapshot that they pin.
 */
export class RedisStateStore implements StateStore {
  private sweepPosition = '0';

  private constructor(
    private readonly redis: RedisConnection & Scripts,
    private readonly prefix: string,
  ) {}

  /** `storeId` keeps apart the services that share a Redis. */
  static async connect(url: string, storeId: string, onError: (error: Error) => void): Promise<RedisStateStore> {
    const scripts = { readCursor: script('read'), saveCursor: script('save') };
    const redis = await connectRedis(url, onError, { scripts });
    return new RedisStateStore(redis as RedisConnection & Scripts, `dogear:${storeId}:`);
  }

  /** The braces put both keys on one node of a cluster. */
  private keys(cursorId: string): Keys {
    const cursor = `${this.prefix}{${cursorId}}`;
    return [cursor, `${cursor}:rows`];
  }

  private get pinsKey(): string {
    return `${this.prefix}pins`;
  }

  async create(
    cursorId: string,
    definition: string,
    ttlMs: number,
    checkpoint?: StoredCheckpoint,
    snapshot?: number,
  ): Promise<void> {
    const { row = 0, step = 0, text = '' } = checkpoint ?? {};
    this.gatherCommands();
    const saving = this.redis.saveCursor(...this.keys(cursorId), row, step, text, definition, ttlMs);
    // A pin that came before its cursor would be taken for dead. One connection keeps the order without waiting.
    if (this.redis.isCluster) await reaching('state store', saving);
    const pinning = snapshot !== undefined && this.redis.zadd(this.pinsKey, snapshot, cursorId);
    await reaching('state store', Promise.all([saving, pinning]));
  }

  /** The commands of one turn of the event loop go out in one write, which costs more than making them. */
  private gatherCommands(): void {
    const socket = 'stream' in this.redis ? this.redis.stream : undefined;
    if (!socket || socket.writableCorked) return;
    socket.cork();
    setImmediate(() => socket.uncork());
  }

  async read(cursorId: string, row: number, withDefinition: boolean): Promise<StoredCursor | undefined> {
    const reply = await reaching(
      'state store',
      this.redis.readCursor(...this.keys(cursorId), row, Number(withDefinition)),
    );
    return reply ? { definition: reply[0] ?? undefined, checkpoint: reply[1] ?? undefined } : undefined;
  }

  async save(cursorId: string, { row, step, text }: StoredCheckpoint): Promise<boolean> {
    return (await reaching('state store', this.redis.saveCursor(...this.keys(cursorId), row, step, text))) === 1;
  }

  /** A checkpoint that no row points to is never read, and its slot is used again. */
  async discardCheckpoints(cursorId: string): Promise<void> {
    await reaching('state store', this.redis.del(this.keys(cursorId)[1]));
  }

  async exists(cursorId: string): Promise<boolean> {
    return (await reaching('state store', this.redis.exists(this.keys(cursorId)[0]))) === 1;
  }

  async remove(cursorId: string): Promise<void> {
    await reaching('state store', this.redis.del(...this.keys(cursorId)));
    await reaching('state store', this.redis.zrem(this.pinsKey, cursorId));
  }

  pinnedBefore(horizon: number): Promise<number[]> {
    return findPinned(async (from) => {
      const range = this.redis.zrangebyscore(this.pinsKey, from, `(${horizon}`, 'WITHSCORES', 'LIMIT', 0, PINS_AT_ONCE);
      return this.review(await reaching('state store', range));
    });
  }

  /** Redis expires the cursors themselves. */
  removeExpired(): Promise<number> {
    return sweepWhileWorthwhile(async () => {
      const scan = this.redis.zscan(this.pinsKey, this.sweepPosition, 'COUNT', PINS_AT_ONCE);
      const [position, entries] = await reaching('state store', scan);
      this.sweepPosition = position;
      return this.review(entries);
    });
  }

  /** Removes the pins whose cursors are gone. `entries` has ids and snapshots in turn. */
  private async review(entries: readonly string[]): Promise<Pin[]> {
    const ids = entries.filter((_, at) => at % 2 === 0);
    const alive = await Promise.all(ids.map((id) => this.exists(id)));
    const dead = ids.filter((_, at) => !alive[at]);
    if (dead.length > 0) await reaching('state store', this.redis.zrem(this.pinsKey, dead));
    return alive.map((isAlive, at) => ({ snapshot: Number(entries[at * 2 + 1]), isAlive }));
  }

  close(): Promise<void> {
    this.redis.disconnect();
    return Promise.resolve();
  }
}

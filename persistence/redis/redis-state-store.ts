import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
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

/** Cursors in Redis: for each, a hash with its definition and checkpoints, and a sorted set that finds them by row. */
export class RedisStateStore implements StateStore {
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

  async create(cursorId: string, definition: string, ttlMs: number, checkpoint?: StoredCheckpoint): Promise<void> {
    const { row = 0, step = 0, text = '' } = checkpoint ?? {};
    await reaching('state store', this.redis.saveCursor(...this.keys(cursorId), row, step, text, definition, ttlMs));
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
  }

  close(): Promise<void> {
    this.redis.disconnect();
    return Promise.resolve();
  }
}

import { setImmediate } from 'node:timers/promises';
import type { BlobStore } from '../../src/storage/blob-store.js';
import { DogearError } from '../../src/types/errors.js';

/** Lets the calls of several actors through one at a time, in an order that a seed decides. */
export class Stage {
  private readonly waiting: { readonly actor: string; readonly go: () => void }[] = [];
  private readonly asleepUntil = new Map<string, number>();
  private steps = 0;
  /** Once false, calls neither wait nor fail. */
  isRough = true;

  constructor(private readonly random: () => number) {}

  /** The action may fail before or after it has had its effect. */
  async call<T>(actor: string, action: () => T): Promise<T> {
    if (!this.isRough) return action();
    await new Promise<void>((go) => this.waiting.push({ actor, go }));
    const luck = this.random();
    const result = luck < 0.002 ? undefined : action();
    if (luck < 0.004) throw new DogearError('store_unavailable', 'the store is away');
    return result as T;
  }

  /** Runs until the actors have ended. Now and then one is paused for long, as by SIGSTOP. */
  async play(actors: Promise<unknown>[]): Promise<void> {
    let isOver = false as boolean;
    const ended = Promise.all(actors).finally(() => (isOver = true));
    ended.catch(() => undefined);
    for (; !isOver; this.steps++) {
      await setImmediate();
      const awake = this.waiting.filter(({ actor }) => (this.asleepUntil.get(actor) ?? 0) <= this.steps);
      const next = (awake.length > 0 ? awake : this.waiting).at(Math.floor(this.random() * awake.length));
      if (!next) continue;
      if (this.random() < 0.01) this.asleepUntil.set(next.actor, this.steps + this.random() * 800);
      this.waiting.splice(this.waiting.indexOf(next), 1);
      next.go();
    }
    this.isRough = false;
    await ended;
  }
}

/** Blobs in `files`, as one actor reaches them. `watch` is told of each change after it is made. */
export function pausedStore(
  stage: Stage,
  actor: string,
  files: Map<string, Uint8Array>,
  watch: (key: string) => void,
): BlobStore {
  const write = (key: string, bytes?: Uint8Array) => {
    if (bytes) files.set(key, bytes);
    else files.delete(key);
    watch(key);
  };
  return {
    get: (key, range) =>
      stage.call(actor, () => files.get(key)?.slice(range?.offset, range && range.offset + range.length)),
    put: (key, bytes) => stage.call(actor, () => write(key, bytes)),
    putIfAbsent: (key, bytes) => stage.call(actor, () => !files.has(key) && (write(key, bytes), true)),
    list: (folder) =>
      stage.call(actor, () =>
        [...files.keys()].filter((key) => key.startsWith(`${folder}/`)).map((key) => ({ key, modified: 0 })),
      ),
    delete: (key) => stage.call(actor, () => write(key)),
  };
}

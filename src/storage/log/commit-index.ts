import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { DogearError } from '../../types/errors.js';
import { countLeading } from '../../vector/search.js';
import type { BlobStore } from '../blob-store.js';
import type { Eventually } from '../cache.js';
import { encodeRecord, ignoreDamage, readRecord } from '../records.js';
import { type Commit, filesAddedBy } from './commit.js';
import { SUMMARY_INTERVAL } from './summaries.js';

export interface RetainedCommits {
  readonly horizon: number;
  commitAt(number: number): Eventually<Commit | undefined>;
}

const FOLDER = 'log-index';

/** A block covers one of these counts of commits, and ends at a multiple of it. Those of one commit are not stored. */
const BLOCK_SIZES = [SUMMARY_INTERVAL * 256, SUMMARY_INTERVAL * 16, SUMMARY_INTERVAL, 1];

/** An entry is a name's 38-bit hash times this, plus how far its commit is from the end of the block. */
const PLACES = 2 ** 15;

function firstEntryFor(name: string): number {
  return Math.floor(createHash('sha1').update(name).digest().readUIntBE(0, 5) / 4) * PLACES;
}

/** The name under which the commits that change or drop a table are found. */
export function tableEntry(name: string): string {
  return `tables/${name}`;
}

function namesIn({ receipts = [], changes }: Commit): string[] {
  const tables = new Set(changes.flatMap((change) => ('name' in change ? tableEntry(change.name) : [])));
  return [...receipts.map(({ key }) => key), ...filesAddedBy(changes), ...tables];
}

/**
 * Finds the retained commits that name an idempotency key, a file or a table, at eight bytes of memory for each name.
 * Its blocks follow from the log alone, so any process writes one that is missing or damaged.
 */
export class CommitIndex {
  /** Sorted entries, by the block's end and size. */
  private readonly blocks = new LRUCache<number, Eventually<Float64Array>>({ max: 2048 });

  constructor(
    private readonly blobs: BlobStore,
    private readonly log: RetainedCommits,
  ) {}

  /** The retained commits up to `last` that may have the name. Hardly any of them does not. */
  async find(name: string, last: number): Promise<number[]> {
    const least = firstEntryFor(name);
    const found: number[] = [];
    for (let end = last; end > this.log.horizon;) {
      const level = BLOCK_SIZES.findIndex((size) => end % size === 0);
      const block = this.block(end, level);
      const entries = block instanceof Promise ? await block : block;
      let at = countLeading(entries.length, (other) => entries[other] < least);
      for (; entries[at] < least + PLACES; at++) found.push(end - (entries[at] - least));
      end -= BLOCK_SIZES[level];
    }
    return found.filter((number) => number > this.log.horizon);
  }

  /**
   * The next few commits that may have the name, ascending, by the largest block that ends by `last`. If that block has too
   * few, its last commit follows them, so that a search can go on from there.
   */
  async following(name: string, after: number, last: number, count: number): Promise<number[]> {
    const ends = BLOCK_SIZES.map((size) => Math.ceil((after + 1) / size) * size);
    const level = ends.findIndex((end) => end <= last);
    const [end, least] = [ends[level], firstEntryFor(name)];
    const entries = await this.block(end, level);
    const found = new Set<number>();
    let at = countLeading(entries.length, (other) => entries[other] < least + end - after) - 1;
    for (; entries[at] >= least && found.size < count; at--) found.add(end - (entries[at] - least));
    return [...(found.size < count ? found.add(end) : found)];
  }

  /** Stores the blocks that end with this commit, so that no later request has to build them. */
  async complete(end: number): Promise<void> {
    await this.block(
      end,
      BLOCK_SIZES.findIndex((size) => end % size === 0),
    );
  }

  /** Deletes the blocks that have no retained commit. */
  async removeExpired(): Promise<void> {
    for (const { key } of await this.blobs.list(FOLDER)) {
      if (Number(/-(\d+)\.json$/.exec(key)?.[1]) <= this.log.horizon) await this.blobs.delete(key);
    }
  }

  private block(end: number, level: number): Eventually<Float64Array> {
    const id = end * BLOCK_SIZES.length + level;
    let block = this.blocks.get(id);
    if (block) return block;
    this.blocks.set(id, (block = BLOCK_SIZES[level] === 1 ? this.entriesOf(end) : this.readOrBuild(end, level)));
    block.then(
      (entries) => this.blocks.set(id, entries),
      () => this.blocks.delete(id),
    );
    return block;
  }

  private async entriesOf(number: number): Promise<Float64Array> {
    const commit = await this.log.commitAt(number);
    return Float64Array.from(commit ? namesIn(commit) : [], firstEntryFor).sort();
  }

  private async readOrBuild(end: number, level: number): Promise<Float64Array> {
    const [size, partSize] = BLOCK_SIZES.slice(level);
    const key = `${FOLDER}/${end - size + 1}-${end}.json`;
    const stored = await readRecord<number[]>(this.blobs, key).catch(ignoreDamage);
    if (stored) return Float64Array.from(stored);
    const entries: number[] = [];
    for (let back = 0; back < size && end - back > this.log.horizon; back += partSize) {
      for (const entry of await this.block(end - back, level + 1)) entries.push(entry + back);
    }
    const sorted = Float64Array.from(entries).sort();
    await this.blobs.put(key, encodeRecord([...sorted]), 'scratch').catch((error: unknown) => {
      if (!(error instanceof DogearError)) throw error;
    });
    return sorted;
  }
}

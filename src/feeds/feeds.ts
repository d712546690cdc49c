import { LRUCache } from 'lru-cache';
import type { Cursors } from '../cursors/cursors.js';
import { seal, unseal } from '../cursors/seal.js';
import type { StateStore } from '../cursors/state-store.js';
import { decodeDefinition, encodeDefinition } from '../cursors/stored-forms.js';
import { newCursorId } from '../cursors/token.js';
import type { Budgets } from '../plan/budgets.js';
import type { Runtime } from '../runtime/execution.js';
import { type Feed, feedGone } from './feed.js';
import { FeedReader, type FeedResources } from './feed-reader.js';
import { planFirstRows } from './item-plans.js';
import { cursorIdOf, decodeFeedToken } from './position.js';
import { bindMatches, type Wanted } from './row-filter.js';
import { findStart, type Start } from './start.js';
import { TableLog } from './table-log.js';
import { Turns } from './turns.js';
import { Watcher } from './watcher.js';

export interface FeedOpening extends Start {
  readonly where: readonly Wanted[];
  readonly ttlMs: number;
}

/** So many readers at once may run plans of their own. That bounds their memory, however many one commit wakes. */
const LARGE_READERS = 8;

/** Sealed under another name, a feed cannot pass for a cursor. */
const sealName = (feedId: string) => `feed ${feedId}`;

/** Opens, continues and closes change feeds. It holds nothing about them but caches, so any process can serve any request. */
export class Feeds {
  private readonly definitions = new LRUCache<string, Feed>({ maxSize: 8 * 2 ** 20 });
  private readonly resources: FeedResources;

  constructor(
    runtime: Runtime,
    state: StateStore,
    cursors: Cursors,
    private readonly budgets: Budgets,
    pollMs: number,
  ) {
    const { catalog } = runtime;
    const log = new TableLog(runtime);
    const watcher = new Watcher(catalog, log, pollMs);
    this.resources = { catalog, state, cursors, log, watcher, turns: new Turns(LARGE_READERS) };
  }

  /** Wakes the readers that a commit of any process concerns. Without it they are only woken later. */
  notice(snapshot: number): void {
    this.resources.watcher.notice(snapshot);
  }

  async open(opening: FeedOpening, owner: string): Promise<FeedReader> {
    const { resources, budgets } = this;
    const { table, snapshot, hasFirstRows } = await findStart(resources.catalog, opening);
    const matches = bindMatches(table, opening.where);
    const feed: Feed = {
      owner,
      tableId: table.id,
      name: opening.name,
      columns: table.columns.map(({ name, type }) => ({ name, type: type.name })),
      matches,
      snapshot,
      firstRows: hasFirstRows ? planFirstRows(table, matches, budgets) : undefined,
      budgets,
      ttlMs: opening.ttlMs,
    };
    const feedId = newCursorId();
    const text = seal(sealName(feedId), encodeDefinition(feed));
    await Promise.all([resources.state.create(feedId, text, feed.ttlMs), resources.watcher.refresh()]);
    const commit = hasFirstRows ? snapshot : snapshot + 1;
    return new FeedReader(resources, feed, { feedId, commit, row: 0, isBehind: opening.since === undefined });
  }

  async resume(token: string, owner: string): Promise<FeedReader> {
    const position = decodeFeedToken(token);
    const { watcher } = this.resources;
    const [feed] = await Promise.all([this.load(position.feedId), watcher.refresh()]);
    if (feed?.owner !== owner) throw feedGone();
    const first = feed.firstRows ? feed.snapshot : feed.snapshot + 1;
    if (position.commit < first || position.commit > watcher.latest + 1) throw feedGone();
    return new FeedReader(this.resources, feed, position);
  }

  /** Closing a feed that is gone already is no error, so that a retry is safe. */
  async close(token: string, owner: string): Promise<void> {
    const { feedId, commit } = decodeFeedToken(token);
    const feed = await this.load(feedId);
    if (!feed) return;
    if (feed.owner !== owner) throw feedGone();
    const { cursors } = this.resources;
    for (const part of new Set([feed.snapshot, commit])) await cursors.remove(cursorIdOf(feedId, part));
    await this.resources.state.remove(feedId);
    this.definitions.delete(feedId);
  }

  private async load(feedId: string): Promise<Feed | undefined> {
    const known = this.definitions.get(feedId);
    const stored = await this.resources.state.read(feedId, 0, !known);
    if (stored?.definition === undefined) return stored && known;
    const feed = decodeDefinition<Feed>(unseal(sealName(feedId), stored.definition));
    if (feed) this.definitions.set(feedId, feed, { size: stored.definition.length });
    return feed;
  }
}

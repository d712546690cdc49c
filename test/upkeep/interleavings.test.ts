import { expect, test } from 'vitest';
import { Random } from '../../chaos/random.js';
import { Catalog } from '../../src/storage/catalog.js';
import { slotKey } from '../../src/storage/log/commit.js';
import { decodeRecord } from '../../src/storage/records.js';
import { applyChanges, EMPTY_SNAPSHOT } from '../../src/storage/snapshot.js';
import { segmentKey } from '../../src/storage/table.js';
import { Collector } from '../../src/tables/upkeep/collector.js';
import { filesIn } from '../../src/tables/upkeep/trimmer.js';
import { hasCode } from '../../src/types/errors.js';
import { range } from '../support/client.js';
import { pausedStore, Stage } from './paused-store.js';

// Nothing is retained, there is no grace period, and every file is old enough to be an orphan: only the protocol is left.

const SEEDS = Number(process.env.SEEDS ?? 12);

/** All that has happened in the store. It notes as a fault any moment at which a file that is needed is not there. */
class World {
  files = new Map();
  snapshots = [EMPTY_SNAPSHOT];
  horizon = 0;
  pins = new Set();
  faults = [];

  constructor(stage) {
    this.stage = stage;
  }

  watch(key) {
    if (key === slotKey(this.snapshots.length)) {
      const { changes, collection } = decodeRecord(key, this.files.get(key));
      this.snapshots.push(applyChanges(this.snapshots.at(-1), changes, this.snapshots.length));
      this.horizon = collection?.horizon ?? this.horizon;
    }
    const pinned = [...this.pins]
      .filter(({ isConfirmed }) => isConfirmed)
      .map(({ snapshot }) => this.snapshots[snapshot]);
    for (const snapshot of [...this.snapshots.slice(this.horizon), ...pinned]) {
      const lost = filesIn(snapshot).find((file) => !this.files.has(file));
      if (lost) this.faults.push(`snapshot ${snapshot.number} lacks ${lost} after a change of ${key}`);
    }
  }

  /** A process of its own. Starting one takes a hundred reads, which need no mixing. */
  async open(actor) {
    let isStarted = false;
    const stage = { call: (name, action) => (isStarted ? this.stage.call(name, action) : Promise.resolve(action())) };
    const blobs = pausedStore(stage, actor, this.files, (key) => this.watch(key));
    const catalog = await Catalog.open(blobs, { retainMs: 0, graceMs: 0 });
    isStarted = true;
    return { blobs, catalog };
  }

  async collector(actor) {
    const { blobs, catalog } = await this.open(actor);
    const pinnedBefore = (horizon) =>
      this.stage.call(actor, () => [...this.pins].map(({ snapshot }) => snapshot).filter((at) => at < horizon));
    return new Collector(blobs, catalog, { pinnedBefore, orphanMs: 0, observer: { deleted() {} } });
  }
}

function tolerate(...codes) {
  return (error) => {
    if (!codes.some((code) => hasCode(error, code))) throw error;
  };
}

/** Each write puts a file, and commits it in place of the table's oldest. Some crash in between. */
async function writer(world, actor, random) {
  const { blobs, catalog } = await world.open(actor);
  const write = async (id) => {
    await blobs.put(segmentKey(id), Uint8Array.of(1));
    for (let isDone = random.oneIn(10); !isDone;) {
      const latest = await catalog.latest();
      const removed = latest.tables
        .get('t')
        .segments.slice(0, -2)
        .map((segment) => segment.id);
      isDone = await catalog.commit(latest, [
        { kind: 'rows', name: 't', added: [{ id, rows: 1, columns: [] }], removed },
      ]);
    }
  };
  for (const at of range(0, 50)) await write(`${actor}-${at}`).catch(tolerate('store_unavailable'));
}

/** Pins a snapshot, and reads it later from another process. */
async function opener(world, actor, random, isOver) {
  const { catalog } = await world.open(actor);
  const call = (action) => world.stage.call(actor, action);
  const dawdle = async () => {
    for (let waits = random.between(0, 100); waits > 0; waits--) await call(() => undefined);
  };
  const page = async (pin) => {
    await catalog.hold(undefined, async (snapshot, hold) => {
      if (random.oneIn(2)) await dawdle();
      await call(() => world.pins.add(Object.assign(pin, { snapshot: snapshot.number })));
      await catalog.confirmPin(hold, () => Promise.resolve());
      pin.isConfirmed = true;
    });
    await dawdle();
    const other = await world.open(actor);
    expect(filesIn(await other.catalog.at(pin.snapshot))).toEqual(filesIn(world.snapshots[pin.snapshot]));
  };
  while (!isOver()) {
    const pin = {};
    await page(pin).catch(tolerate('store_unavailable'));
    world.pins.delete(pin);
  }
}

test.each(range(1, SEEDS + 1))('collectors, openers and writers, interleaved by seed %i', async (seed) => {
  const random = new Random(seed, '');
  const stage = new Stage(() => random.between(0, 99_999) / 100_000);
  const world = new World(stage);
  stage.isRough = false;
  const { catalog } = await world.open('founder');
  await catalog.commit(EMPTY_SNAPSHOT, [
    { kind: 'create', definition: { id: 't', name: 't', columns: [], indexes: [] } },
  ]);
  stage.isRough = true;

  let isOver = false;
  const collect = async (actor) => {
    const collector = await world.collector(actor);
    // One that finds another's work half done may give up its round.
    while (!isOver) await collector.collect().catch(tolerate('store_unavailable', 'data_damaged'));
  };
  await stage.play([
    Promise.all(['w1', 'w2'].map((actor) => writer(world, actor, random))).finally(() => (isOver = true)),
    ...['o1', 'o2', 'o3'].map((actor) => opener(world, actor, random, () => isOver)),
    ...['c1', 'c2'].map(collect),
  ]);
  expect(world.faults).toEqual([]);

  const last = await world.collector('last');
  for (let round = 0; round < 4; round++) await last.collect();
  const commits = world.snapshots.length;
  await last.collect();
  expect(world.snapshots.length).toBe(commits);
  const keys = (folder) => [...world.files.keys()].filter((key) => key.startsWith(folder)).sort();
  expect(keys('segments/')).toEqual(filesIn(world.snapshots.at(-1)).sort());
  expect(keys('bases/')).toHaveLength(1);
  expect(range(1, world.horizon + 1).filter((number) => world.files.get(slotKey(number)).length > 0)).toEqual([]);
  expect(filesIn(await (await world.open('reader')).catalog.latest())).toEqual(filesIn(world.snapshots.at(-1)));
});

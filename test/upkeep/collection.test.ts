import { readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Catalog } from '../../src/storage/catalog.js';
import { filesIn as filesNamedBy } from '../../src/tables/upkeep/trimmer.js';
import { createClient, range, rowsOf } from '../support/client.js';
import { describeOnBothStores, filesIn, NUMS, NUMS_CSV, startInstance, useInstances } from '../support/services.js';

const AT_ONCE = { retainMs: 0, graceMs: 0, collectEveryMs: 60_000 };

function helpers(dogear) {
  const service = () => dogear.instances[0].service;
  const stored = (folder) =>
    filesIn(dogear.data, folder)
      .map((file) => path.relative(dogear.data, file))
      .sort();
  return {
    service,
    stored,
    collect: () => service().collect().then(service().collect),
    live: async () => filesNamedBy(await service().catalog.latest()).sort(),
    /** A process that has nothing cached. */
    async newcomer(options = {}) {
      const instance = await startInstance({ ...dogear.options, ...options });
      onTestFinished(instance.stop);
      return { ...createClient(() => [instance]), service: instance.service };
    },
  };
}

/** Its segments are too large to live in their commits. */
const wide = (name) => `CREATE TABLE ${name} AS SELECT id, repeat(id::text, 20) AS pad FROM generate_series(0, 899) id`;

describeOnBothStores(
  'collection',
  (dogear) => {
    const { service, stored, collect, live, newcomer } = helpers(dogear);

    test('a cursor outlives whatever happens to its table, and then its files go', async () => {
      await dogear.write(wide('t')).expect(200);
      const original = await live();
      const { body } = await dogear.query('SELECT id FROM t WHERE pad <> $1', {
        limit: 1,
        params: [''],
        shape: 'arrays',
      });
      await dogear.write('DELETE FROM t WHERE id % 2 = 0').expect(200);
      await dogear.write('VACUUM').expect(200);
      await dogear.load('t', `id,pad\n1,${'x'.repeat(5000)}\n`, { mode: 'replace' }).expect(200);
      await collect();
      await dogear.write('DROP TABLE t').expect(200);
      await collect();
      expect(stored('segments')).toEqual([...new Set([...original, ...(await live())])].sort());

      const other = await newcomer();
      const pages = await other.follow(other.fetch(body.next_cursor, { limit: 400, shape: 'arrays' }));
      expect(rowsOf(pages).flat()).toEqual(range(1, 900));
      const refusal = await other.query('SELECT 1', { snapshot: body.snapshot }).expect(400);
      expect(refusal.body.detail).toContain(`snapshot ${body.snapshot} is no longer retained`);

      await other.delete(`/v1/cursors/${body.next_cursor}`).expect(204);
      await collect();
      expect(stored('segments')).toEqual(await live());
      expect(stored('bases')).toHaveLength(1);
    });

    test('a cursor whose pin was lost is gone, not short', async () => {
      await dogear.write(wide('t')).expect(200);
      const { body } = await dogear.query('TABLE t', { limit: 1 });
      await dogear.write('DROP TABLE t').expect(200);
      const other = await newcomer();
      for (const { state } of [service(), other.service]) vi.spyOn(state, 'pinnedBefore').mockResolvedValue([]);
      await collect();
      await other.fetch(body.next_cursor).expect(410);
      vi.restoreAllMocks();
      await dogear.delete(`/v1/cursors/${body.next_cursor}`).expect(204);
    });

    test("a long request's snapshot is pinned until it ends", async () => {
      await dogear.write(wide('t')).expect(200);
      const original = await live();
      await dogear.instances[1].service.catalog.hold(undefined, async ({ number }) => {
        await vi.waitFor(async () => expect(await service().state.pinnedBefore(number + 1)).toEqual([number]));
        await dogear.write('DROP TABLE t').expect(200);
        await collect();
        expect(stored('segments')).toEqual(original);
      });
      await vi.waitFor(() => collect().then(async () => expect(stored('segments')).toEqual(await live())));
    });

    test('pins are found among many cursors that have ended', async () => {
      const { state } = service();
      await Promise.all(range(0, 600).map((at) => state.create(`ended${at}`, '', 1, undefined, 1000 + (at % 3))));
      await Promise.all([1002, 1003, 1004].map((at) => state.create(`open${at}`, '', 60_000, undefined, at)));
      await vi.waitFor(async () => expect(await state.pinnedBefore(1004)).toEqual([1002, 1003]));
    });
  },
  AT_ONCE,
);

describe('the collector', () => {
  const dogear = useInstances('LMDB', { ...AT_ONCE, runsExports: false });
  const { service, stored, collect, live, newcomer } = helpers(dogear);
  const file = (key) => path.join(dogear.data, key);

  test('keeps what an unfinished export reads', async () => {
    await dogear.write(wide('t')).expect(200);
    const { body } = await dogear.post('/v1/exports').send({ sql: 'TABLE t' }).expect(202);
    await dogear.write('DROP TABLE t').expect(200);
    await collect();
    const worker = await newcomer({ runsExports: true, retainMs: 60_000 });
    const status = async () => (await worker.get(`/v1/exports/${body.id}`)).body;
    await vi.waitFor(async () => expect(await status()).toMatchObject({ status: 'succeeded', rows: 900 }), 20_000);
    await collect();
    expect(stored('segments')).toEqual(await live());
  });

  test('does nothing while the state store is out of reach, nor when the store is idle', async () => {
    await dogear.write(wide('t')).expect(200);
    const { snapshot } = (await dogear.write('DROP TABLE t')).body;
    const before = stored('segments');
    const away = vi.spyOn(service().state, 'pinnedBefore').mockRejectedValue(new Error('away'));
    await expect(collect()).rejects.toThrow('away');
    away.mockRestore();
    expect([stored('segments'), (await service().catalog.latest()).number]).toEqual([before, snapshot]);
    await collect().then(collect);
    expect((await service().catalog.latest()).number).toBe(snapshot + 1);
    expect(stored('log').map((key) => statSync(file(key)).size > 0)).toEqual([...Array(snapshot).fill(false), true]);
  });

  test('keeps for the retention what recent commits name, and their idempotency keys', async () => {
    const write = (client) => client.write(wide('brief')).set('Idempotency-Key', 'brief');
    const other = await newcomer({ retainMs: 60_000, orphanMs: 0 });
    const { body } = await write(other).expect(200);
    await other.write('DROP TABLE brief').expect(200);
    await other.service.collect();
    expect(await other.rows('SELECT count(pad), min(pad) FROM brief', { snapshot: body.snapshot })).toEqual([
      [900, '0'.repeat(20)],
    ]);
    expect((await write(other)).body).toEqual(body);
    await collect();
    expect((await write(dogear)).body.snapshot).toBeGreaterThan(body.snapshot);
  });

  test('deletes old orphans, and a write that was that slow commits nothing', async () => {
    await collect();
    writeFileSync(file('segments/young.arrow'), 'x');
    const { committer, runtime } = dogear.instances[1].service.writes;
    const slow = committer.write(async (draft) => {
      await runtime.blobs.put('segments/old.arrow', Uint8Array.of(1));
      utimesSync(file('segments/old.arrow'), 0, 0);
      await (await newcomer()).service.collect();
      draft.apply({
        kind: 'rows',
        name: 'nums',
        added: [{ ...draft.table('nums').segments[0], id: 'old', inline: undefined }],
      });
      return {};
    });
    await expect(slow).rejects.toThrow('its files were collected');
    expect(stored('segments')).toEqual([...(await live()), 'segments/young.arrow'].sort());
    expect(await dogear.rows('TABLE nums')).toEqual(NUMS);
  });

  test('mends one copy of a base from the other, and the loss of both is an error', async () => {
    const { blobs } = service().writes.runtime;
    const sleeper = await Catalog.open(blobs);
    await dogear.load('more', NUMS_CSV).expect(200);
    await collect();
    expect((await sleeper.latest()).tables.has('more')).toBe(true);
    const [base] = stored('bases');
    const [twin, intact] = [base.replace('bases', 'summaries'), readFileSync(file(base))];
    writeFileSync(file(twin), 'damaged');
    const other = await newcomer();
    expect(await other.rows('TABLE more')).toEqual(NUMS);
    await other.service.collect();
    expect(readFileSync(file(twin))).toEqual(intact);
    for (const key of [base, twin]) writeFileSync(file(key), 'damaged');
    await expect(Catalog.open(blobs)).rejects.toMatchObject({ code: 'data_damaged' });
  });
});

import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Random } from '../../chaos/random.js';
import { reaching } from '../../persistence/unavailable.js';
import { createClient, range } from '../support/client.js';
import { removeFolder, scratchFolder, startDogear } from '../support/processes.js';
import { startInstance, useInstances } from '../support/services.js';

const KILLS = Number(process.env.KILLS ?? 2);

const csvOf = (entry, count) =>
  `entry,item\n${range(0, count)
    .map((item) => `${entry},${item}\n`)
    .join('')}`;

test(
  'after kill -9 every acknowledged write is there, and no half write is',
  { timeout: 60_000 + KILLS * 20_000 },
  async () => {
    const data = scratchFolder();
    let server;
    onTestFinished(async () => {
      await server.stop();
      removeFolder(data);
    });
    const start = async () => (server = await startDogear(['--data', data, '--threads', '0', '--retain', '1s']));
    const dogear = createClient(() => [server]);
    await start();
    await dogear
      .write('CREATE TABLE t (entry int, item int, PRIMARY KEY (entry, item)); CREATE TABLE done (entry int)')
      .expect(200);

    // An entry that was sent is there with all its rows, or not at all. Statements also record theirs in a second table.
    const [sent, acknowledged] = [[], new Set()];
    const write = async (random) => {
      const isLoad = random.oneIn(3);
      const count = random.between(1, isLoad ? 3000 : 4);
      const entry = sent.push({ count, isLoad }) - 1;
      const sql = `INSERT INTO t SELECT ${entry}, generate_series(0, ${count - 1}); INSERT INTO done VALUES (${entry})`;
      await (isLoad ? dogear.load('t', csvOf(entry, count)) : dogear.write(sql)).expect(200);
      acknowledged.add(entry);
    };
    const vacuum = (random) =>
      dogear
        .write(random.oneIn(2) ? 'VACUUM' : 'VACUUM FULL')
        .expect(200)
        .then(() => sleep(100));

    for (const kill of range(0, KILLS)) {
      let isKilled = false;
      const [before, random] = [acknowledged.size, new Random(kill, 'moment')];
      const clients = [write, write, vacuum].map(async (act, at) => {
        const choices = new Random(kill, `client ${at}`);
        while (!isKilled) await act(choices).catch((error) => (isKilled ? undefined : Promise.reject(error)));
      });
      await vi.waitFor(() => expect(acknowledged.size).toBeGreaterThan(before + 10), 30_000);
      // Only a long run leaves some processes the time to collect.
      await sleep(random.between(0, kill % 5 === 4 ? 14_000 : 200));
      isKilled = true;
      await Promise.all([server.stop('SIGKILL'), ...clients]);

      await start();
      const found = await dogear.rows('SELECT entry, count(*), sum(item) FROM t GROUP BY 1 ORDER BY 1');
      const entries = found.map(([entry]) => entry);
      expect(entries).toEqual(expect.arrayContaining([...acknowledged]));
      const whole = (entry, { count } = sent[entry]) => [entry, count, (count * (count - 1)) / 2];
      expect(found).toEqual(entries.map((entry) => whole(entry)));
      expect((await dogear.rows('TABLE done ORDER BY 1')).flat()).toEqual(
        entries.filter((entry) => !sent[entry].isLoad),
      );
    }
  },
);

describe('on a disk that fills up at each put in turn', () => {
  const dogear = useInstances('LMDB', { retainMs: 0, graceMs: 0, collectEveryMs: 60_000 });

  /** Returns how many puts were refused. */
  async function withRoomFor(puts, work) {
    let refused = 0;
    const spies = dogear.instances.flatMap(({ service }) =>
      ['put', 'putIfAbsent'].map((method) => {
        const { blobs } = service.writes.runtime;
        const original = blobs[method].bind(blobs);
        return vi.spyOn(blobs, method).mockImplementation((...args) => {
          if (puts-- > 0) return original(...args);
          refused++;
          return reaching('data store', Promise.reject(Object.assign(new Error('write failed'), { code: 'ENOSPC' })));
        });
      }),
    );
    await work().finally(() => spies.forEach((spy) => spy.mockRestore()));
    return refused;
  }

  const total = async (client = dogear) => (await client.rows('SELECT count(*), sum(k)::int FROM nums'))[0];

  test.each([
    [
      'a load',
      () =>
        dogear.load(
          'nums',
          `id,k\n${range(0, 700)
            .map((id) => `${id},1\n`)
            .join('')}`,
        ),
      [700, 700],
    ],
    ['statements', () => dogear.write('CREATE INDEX ON nums (k); UPDATE nums SET k = k + 1 WHERE id >= 700'), [0, 300]],
    ['VACUUM', () => dogear.write('VACUUM FULL'), [0, 0]],
  ])('%s is whole or absent, and the error names the cause', async (_, send, growth) => {
    const before = await total();
    for (let puts = 0, response; response?.status !== 200; puts++) {
      expect(await total()).toEqual(before);
      await withRoomFor(puts, async () => (response = await send()));
      if (puts === 0 || response.status !== 200)
        expect([response.status, response.body.detail]).toEqual([
          503,
          'the data store is full: no space is left on its disk (ENOSPC)',
        ]);
    }
    expect(await total()).toEqual(before.map((value, at) => value + growth[at]));
  });

  test('collection loses nothing', async () => {
    const before = await total();
    const collect = () =>
      dogear.instances[0].service.collect().catch(({ message }) => expect(message).toContain('ENOSPC'));
    for (let puts = 0; (await withRoomFor(puts, collect)) > 0; puts = 1) {
      const fresh = await startInstance(dogear.options);
      expect(await total(createClient(() => [fresh]))).toEqual(before);
      await fresh.stop();
    }
  });
});

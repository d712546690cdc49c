import { describe, expect, onTestFinished, test } from 'vitest';
import { useFleet } from '../support/fleet.js';
import { startDogear } from '../support/processes.js';
import { hasProgram } from '../support/programs.js';
import { describeOnBothStores, NUMS_CSV } from '../support/services.js';
import {
  create,
  describeExport,
  download,
  ending,
  exported,
  finished,
  IDLE,
  runFiles,
  SORTED,
  until,
} from './exporting.js';

for (const store of ['LMDB', 'Redis']) {
  describe.skipIf(store === 'Redis' && !hasProgram('redis-server'))(`processes with ${store}`, () => {
    const fleet = useFleet(store);

    test('a failure is not hidden behind a 200', async () => {
      await fleet.load('nums', NUMS_CSV).expect(200);
      const { id } = await create(fleet, 'SELECT 10 / (id - 4) FROM nums');
      const error = { code: 'sql_error', sqlstate: '22012', detail: 'division by zero' };
      expect(await ending(fleet, id)).toMatchObject({ status: 'failed', parts: [], error });
      expect((await download(fleet, id).expect(409)).body.detail).toContain('division by zero');
    });

    test('csv defuses formulas, and csv-raw loads back equal', async () => {
      const table = (name) => `CREATE TABLE ${name} (t text, n integer)`;
      await fleet.write(`${table('cells')}; ${table('copy')}`).expect(200);
      await fleet.write("INSERT INTO cells VALUES ('=1+1', -42), (NULL, NULL), ('', 0)").expect(200);
      const [safe, raw] = await Promise.all(
        ['csv', 'csv-raw'].map(async (format) => String((await exported(fleet, 'TABLE cells', { format })).file)),
      );
      expect(safe).toMatch(/^t,n\r?\n"?'=1\+1"?,-42\r?\n/);
      await fleet.load('copy', raw, { format: 'csv-raw' }).expect(200);
      expect(await fleet.rows('TABLE copy')).toEqual(await fleet.rows('TABLE cells'));
    });
  });
}

// The instances only take requests. The plan carries their small budgets to the processes that do the work.
describeOnBothStores(
  'a worker killed five times',
  (dogear) => {
    async function startWorker() {
      const redis = dogear.redis ? ['--redis', dogear.redis.url] : [];
      const worker = await startDogear(
        ['--data', dogear.data, '--threads', '0', ...redis],
        {},
        dogear.redis && 'worker',
      );
      onTestFinished(() => worker.stop());
      return worker;
    }

    test('writes the bytes of an undisturbed one, and keeps its parts', async () => {
      const options = { format: 'parquet' };
      const ids = [(await create(dogear, SORTED, options)).id];
      let kills = 0;
      while (kills < 5) {
        const before = await describeExport(dogear, ids.at(-1));
        const worker = await startWorker();
        await until(async () => (await describeExport(dogear, before.id)).rows > before.rows);
        await worker.stop('SIGKILL');
        const after = await describeExport(dogear, before.id);
        expect(after.parts).toEqual(expect.arrayContaining(before.parts));
        // A kill that came too late does not count.
        if (after.progress < 0.8) kills++;
        else ids.push((await create(dogear, SORTED, options)).id);
      }
      const { id: last } = await create(dogear, SORTED, options);
      const worker = await startWorker();
      const undisturbed = await finished(dogear, last);
      for (const id of ids) expect((await finished(dogear, id)).parts).toEqual(undisturbed.parts);
      await worker.stop();
      // Each process does one step at a time, so a kill can waste one part, or the header and footer.
      const needed = undisturbed.parts.length * (ids.length + 1);
      expect(runFiles(dogear, 'data').length).toBeLessThanOrEqual(needed + 2 * (kills + ids.length));
    });
  },
  { ...IDLE, budgets: { ...IDLE.budgets, blockBytes: 256, chunkBytes: 2048 } },
);

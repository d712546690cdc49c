import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { effort } from '../sql/arbitraries.js';
import { QueryWriter } from '../sql/nested-queries.js';
import { openViews } from './viewing.js';

const [VIEWS, COMMITS, MOST_CHARACTERS] = [3, 12, 900];

let views;
beforeAll(async () => (views = await openViews()));
afterAll(() => views.close());

const cases = fc.noBias(fc.infiniteStream(fc.nat())).map((numbers) => {
  const writer = new QueryWriter(numbers);
  const queries = [];
  while (queries.length < VIEWS) {
    const sql = writer.query().replace(/ +/g, ' ');
    if (sql.length <= MOST_CHARACTERS) queries.push(sql);
  }
  return { setup: writer.tables(), queries, writes: Array.from({ length: COMMITS }, () => writer.changes()) };
});

test('views of random nested queries equal them after every commit', { timeout: 3_600_000 }, async () => {
  const property = fc.asyncProperty(cases, async ({ setup, queries, writes }) => {
    await views.engine.load(setup, 4);
    let history = `${setup}\n`;
    for (const [at, sql] of queries.entries()) {
      history += `CREATE MATERIALIZED VIEW v${at} AS ${sql};\n`;
      await expect(views.write(`CREATE MATERIALIZED VIEW v${at} AS ${sql}`), history).resolves.toBeDefined();
    }
    for (const write of writes) {
      await expect(views.writeIncrementally(write), history + write).resolves.toBeUndefined();
      history += `${write};\n`;
      for (const [at, sql] of queries.entries())
        expect(await views.answer(`TABLE v${at}`), `${history}v${at}`).toEqual(await views.answer(sql));
    }
  });
  await fc.assert(property, { ...effort(8), endOnFailure: true });
});

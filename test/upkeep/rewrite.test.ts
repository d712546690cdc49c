import { expect, test } from 'vitest';
import { definitionOf } from '../../src/storage/table.js';
import { rewriteSegments } from '../../src/tables/upkeep/rewrite-segments.js';
import { useInstances } from '../support/services.js';

const dogear = useInstances('LMDB', { threads: 1, segmentRows: 5000 });

async function rewrite(change = {}, isChosen = undefined) {
  const { writes, catalog } = dogear.instances[0].service;
  await writes.committer.write(async (draft) => {
    draft.apply({ kind: 'alter', name: 'T t', definition: { ...definitionOf(draft.table('T t', 'rows')), ...change } });
    await rewriteSegments(writes, draft, 'T t', isChosen);
    return {};
  });
  return (await catalog.latest()).tables.get('T t').segments.map(({ rows }) => rows);
}

test('rewritten rows keep their order, or take that of the clustering index', async () => {
  const series = (from, to) =>
    `SELECT n, (n * 37 % 100) * interval '1 hour' AS span FROM generate_series(${from}, ${to}) n`;
  const inserts = [series(5001, 5010), series(5011, 9900), series(9901, 10_500)].map(
    (rows) => `INSERT INTO "T t" ${rows}`,
  );
  await dogear.write([`CREATE TABLE "T t" AS ${series(1, 5000)}`, ...inserts].join(';')).expect(200);
  const read = (order = '') => dogear.rows(`SELECT * FROM "T t" ${order}`, { limit: 20_000 });
  const [inserted, sorted] = [await read(), await read('ORDER BY span DESC, n')];

  expect(await rewrite({}, ({ rows }) => rows < 5000)).toEqual([5000, 5000, 500]);
  expect(await read()).toEqual(inserted);

  const index = { id: 'i', name: 'i', keys: [{ column: 1, descending: true, nullsFirst: true }] };
  expect(await rewrite({ indexes: [index], clusteredBy: 'i' })).toEqual([5000, 5000, 500]);
  expect(await read()).toEqual(sorted);
});

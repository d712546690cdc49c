import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { useIndexes } from '../../src/optimizer/indexes/use-indexes.js';
import { RULES } from '../../src/optimizer/optimize.js';
import { nodesOf } from '../../src/plan/physical.js';
import type { Snapshot } from '../../src/storage/snapshot.js';
import { unordered } from '../support/answers.js';
import { range } from '../support/client.js';
import { BUDGETS, define, Engine, type Planning } from '../support/engine.js';

const TABLES = `
  CREATE TABLE owners (id integer PRIMARY KEY, name text);
  INSERT INTO owners SELECT n, 'owner ' || n FROM generate_series(1, 10000) n;
  CREATE TABLE items (id bigint PRIMARY KEY, owner integer, price integer, code text UNIQUE, rare integer);
  CREATE INDEX by_owner ON items (owner, price DESC);
  CREATE INDEX by_rare ON items (rare);
  INSERT INTO items SELECT n, n * 7919 % 10000 + 1, n * 31 % 997, 'c' || n * 7919 % 20011, nullif(n % 3, 0) * (n % 2003)
    FROM generate_series(1, 20000) n;
  DELETE FROM items WHERE id % 1000 = 7`;

let engine: Engine;
let snapshot: Snapshot;
beforeAll(async () => {
  engine = await Engine.open();
  snapshot = await engine.load(TABLES, 2000);
});
afterAll(() => engine.close());

/** The operators that read tables, sort or hash, from the top down. */
function outline(sql: string, planning?: Planning): string {
  const parts = nodesOf(define(sql, snapshot, planning).plan.root).flatMap((node) => {
    const index = 'search' in node ? node.search?.index : 'lookup' in node ? node.lookup.index : undefined;
    if (index) return `${node.kind} ${index.name}${'backward' in node ? ' backward' : ''}`;
    return /^(Scan|Sort|TopK|HashJoin|MergeJoin)$/.test(node.kind) ? node.kind : [];
  });
  return parts.join(', ');
}

test.each([
  ['items WHERE id = 5', 'Scan items_pkey'],
  ["items WHERE code = 'c17'", 'Scan items_code_key'],
  ["items WHERE code LIKE 'c177%'", 'Scan items_code_key'],
  ["items WHERE owner = ANY('{1, 2, 3}') AND price > 5", 'Scan by_owner'],
  ['items WHERE (owner, price) IN ((7920, 31), (2, 5))', 'Scan by_owner'],
  ['items WHERE owner BETWEEN 10 AND 20', 'Scan by_owner'],
  ['items WHERE owner > 10', 'Scan'],
  ['items WHERE rare IS NULL', 'Scan'],
  ['items WHERE price = 5', 'Scan'],
  ['items WHERE owner + 0 = 5', 'Scan'],
  ['items WHERE owner = 5 OR price = 5', 'Scan'],

  ['items WHERE owner = 5 ORDER BY price', 'IndexScan by_owner backward'],
  ['items WHERE owner IN (5, 6) ORDER BY owner, price DESC', 'IndexScan by_owner'],
  ['items WHERE (owner, price) < (50, 100) ORDER BY owner DESC, price', 'IndexScan by_owner backward'],
  ['items ORDER BY code, price LIMIT 5', 'IndexScan items_code_key'],
  ['items WHERE rare > 3990 ORDER BY rare NULLS FIRST', 'IndexScan by_rare'],
  ['items ORDER BY id', 'Scan'],
  ['items WHERE owner IN (5, 6) ORDER BY price', 'Sort, Scan by_owner'],
  ['items ORDER BY owner, price LIMIT 5', 'TopK, Scan'],
  ['items ORDER BY rare NULLS FIRST, id LIMIT 5', 'TopK, Scan'],
  ['items WHERE price = 5 ORDER BY code', 'Sort, Scan'],
  ['(SELECT min(owner), max(owner) FROM items) ends', 'IndexScan by_owner, IndexScan by_owner backward'],
  ['(SELECT min(owner), count(*) FROM items) ends', 'Scan'],

  ["items JOIN owners o ON o.id = owner WHERE name = 'owner 5'", 'IndexJoin by_owner, Scan'],
  ['owners o LEFT JOIN items ON o.id = owner WHERE o.id < 5', 'IndexJoin by_owner, Scan owners_pkey'],
  [
    'owners o WHERE id < 5 AND NOT EXISTS (SELECT FROM items WHERE owner = o.id)',
    'IndexJoin by_owner, Scan owners_pkey',
  ],
  ['items WHERE owner IN (VALUES (1), (1), (2))', 'IndexJoin by_owner'],
  [
    '(VALUES (1), (2)) v (n), LATERAL (SELECT id FROM items WHERE owner = n ORDER BY id LIMIT 1) first',
    'HashJoin, TopK, IndexJoin by_owner',
  ],
  ['items JOIN owners o ON o.id = owner ORDER BY code LIMIT 5', 'IndexJoin owners_pkey, IndexScan items_code_key'],
  ['items JOIN owners o ON o.id = owner', 'HashJoin, Scan, Scan'],
  ['items JOIN (VALUES (1)) v (n) ON price = n', 'HashJoin, Scan'],
  ['(VALUES (1)) v (n) FULL JOIN owners ON id = n', 'HashJoin, Scan'],
])('%s is read by %s', async (from, expected) => {
  const sql = `SELECT * FROM ${from}`;
  expect(outline(sql)).toBe(expected);
  if (!/ \w+_|by_/.test(expected)) return;
  const run = async (planning: Planning) => unordered({ rows: await engine.run(define(sql, snapshot, planning)) });
  expect(await run({})).toEqual(await run({ rules: RULES.filter((rule) => rule !== useIndexes) }));
});

const PAGED = { ...BUDGETS, isPaged: true } as const;

test('a whole table is fetched in the order of an unclustered index only for a reader of pages', () => {
  expect(outline('SELECT * FROM items ORDER BY owner', { budgets: PAGED })).toBe('IndexScan by_owner');
  expect(outline('SELECT * FROM items ORDER BY owner')).toBe('Sort, Scan');
});

test('rows are not fetched from many segments in turn if the cache cannot hold those', () => {
  const budgets = { ...PAGED, cacheBytes: 100_000 };
  expect(outline('SELECT * FROM items ORDER BY owner', { budgets })).toBe('Sort, Scan');
  const join =
    "SELECT * FROM owners o JOIN items ON o.id = owner WHERE name IN ('owner 1', 'owner 2', 'owner 3', 'owner 4', 'owner 5')";
  expect(outline(join)).toBe('IndexJoin by_owner, Scan');
  expect(outline(join, { budgets })).toBe('HashJoin, Scan, Scan');
});

describe('an index scan of overlapping segments', () => {
  const sql = 'SELECT id FROM items ORDER BY owner DESC';

  test('has a state of a few numbers at every row', async () => {
    const sizes: number[] = [];
    const onSuspend = (_: unknown, checkpoint: string) => sizes.push(checkpoint.length);
    const definition = define(`${sql} LIMIT 100 OFFSET 9000`, snapshot, { budgets: PAGED });
    expect(await engine.run(definition, { suspend: true, onSuspend })).toEqual(await engine.run(definition));
    expect(Math.max(...sizes)).toBeLessThan(250);
  });

  test('is split by key into morsels of like size', async () => {
    const definition = define(sql, snapshot, { budgets: PAGED });
    const parts = await Promise.all(range(0, 10).map((morsel) => engine.run(definition, { morsel })));
    expect(parts.flat()).toEqual(await engine.run(definition));
    expect(parts.map(({ length }) => Math.round(length / 2000))).toEqual(Array(10).fill(1));
  });
});

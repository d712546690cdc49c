import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { boundText } from '../../src/storage/partitions/describe.js';
import { partitionHashes } from '../../src/storage/partitions/hash.js';
import { layoutOf, type Placed } from '../../src/storage/partitions/layout.js';
import type { Table } from '../../src/storage/table.js';
import { readOnce } from '../../src/tables/partitions/read-once.js';
import { runStatements } from '../../src/tables/statements.js';
import { columnOf } from '../../src/vector/column.js';
import { answerOf } from '../support/answers.js';
import { BUDGETS, Engine, rowsOf } from '../support/engine.js';

const SEEDS = Number(process.env.PARTITION_SEEDS ?? 3);
const STEPS = 30;

const LEVELS = [
  (sub, key) => `${sub}partition_by = 'hash (${key})', ${sub}partitions = 3`,
  (sub, key) => `${sub}partition_by = 'range (${key})', ${sub}partition_interval = 8`,
  (sub, key) => `${sub}partition_by = 'list (${key})'`,
];

/** `p` is followed by `c`, and that by `g`. Each has a twin with no partitions. */
const tables = (options: string) => `
  CREATE TABLE p (id int PRIMARY KEY, a int, b int) WITH (${options});
  CREATE TABLE c (id int PRIMARY KEY, p bigint REFERENCES p ON DELETE CASCADE) WITH (partition_by = 'reference');
  CREATE TABLE g (id int, c int REFERENCES c ON DELETE CASCADE) WITH (partition_by = 'reference');
  CREATE TABLE twin_p (LIKE p INCLUDING ALL); CREATE TABLE twin_c (LIKE c); CREATE TABLE twin_g (LIKE g)`;

const CASCADE = `DELETE FROM twin_c WHERE p NOT IN (SELECT id FROM twin_p);
  DELETE FROM twin_g WHERE c NOT IN (SELECT id FROM twin_c)`;

function generator(seed: number) {
  const draws = fc.sample(fc.noBias(fc.nat(9999)), { seed, numRuns: STEPS * 30 });
  const below = (limit: number) => draws.pop()! % limit;
  const pick = <T>(items: readonly T[]) => items[below(items.length)];
  const some = () => `id % ${2 + below(6)} = ${below(2)}`;
  const key = () => `nullif((id * ${1 + below(7)} + ${below(9)}) % 24 - 6, ${below(60)})`;
  const both = (sql: string) => `${sql.replaceAll('@', 'twin_')}; ${sql.replaceAll('@', '')}`;
  let names = 0;

  const bound = ({ within, partition: { bound } }: Placed) => {
    const value = below(26) - 7;
    if (bound.kind === 'hash') return `WITH (MODULUS ${bound.modulus * 2}, REMAINDER ${bound.remainder})`;
    if (within.method === 'list') return `IN (${value}, ${below(26) - 7})`;
    return bound.kind === 'range'
      ? `FROM (${bound.from}) TO (${+bound.from[0] + 1 + below(5)})`
      : `FROM (${value}) TO (${value + 3})`;
  };
  const write = () => {
    const [first, count] = [below(80), 1 + below(40)];
    const series = `generate_series(${first}, ${first + count}) id`;
    return pick([
      `INSERT INTO @p SELECT id, ${key()}, ${key()} FROM ${series} ON CONFLICT DO NOTHING`,
      `INSERT INTO @p SELECT id, ${key()}, ${key()} FROM ${series} ON CONFLICT (id) DO UPDATE SET a = excluded.a`,
      `INSERT INTO @c SELECT id + ${++names}000, id FROM @p WHERE ${some()}`,
      `INSERT INTO @c SELECT id + ${++names}000, id FROM @p; INSERT INTO @g SELECT id, id FROM @c WHERE ${some()}`,
      `UPDATE @p SET ${pick(['a', 'b'])} = ${key()} WHERE ${some()}`,
      `UPDATE @c SET p = (SELECT max(id) FROM @p) WHERE ${some()}`,
      `DELETE FROM @p WHERE ${some()} AND id > ${first}`,
    ]);
  };
  const reshape = (placed: Placed) => {
    const { partition, within, parent } = placed;
    const [name, owner] = [partition.name, parent?.partition.name ?? 'p'];
    const forget = `DELETE FROM twin_p WHERE id IN (SELECT id FROM ${name})`;
    if (within.method === 'hash' && below(3) === 0)
      return `ALTER TABLE ${parent && below(2) ? 'p SET (sub' : `${owner} SET (`}partitions = ${1 + below(5)})`;
    if (parent?.within.method === 'hash' && below(4) === 0) return `ALTER TABLE p SET (partitions = ${1 + below(5)})`;
    const own = boundText(partition.bound, ['integer', 'integer']);
    return pick([
      `CREATE TABLE n${++names} PARTITION OF ${owner} FOR VALUES ${bound(placed)} WITH (split)`,
      `CREATE TABLE n${++names} PARTITION OF ${owner} FOR VALUES ${bound(placed)} WITH (split)`,
      `CREATE TABLE n${++names} PARTITION OF ${owner} DEFAULT`,
      `${forget}; DROP TABLE ${name}${pick(['', `; CREATE TABLE ${name} PARTITION OF ${owner} ${own}`])}`,
      `${forget}; TRUNCATE ${name} CASCADE`,
      `ALTER TABLE ${name} RENAME TO n${++names}`,
    ]);
  };
  return {
    options: [LEVELS[seed % 3]('', 'a'), ...(below(4) ? [pick(LEVELS)('sub', pick(['a', 'b']))] : [])].join(),
    step: (all: readonly Placed[]) =>
      `${all.length > 0 && below(3) === 0 ? reshape(pick(all)) : both(write())}; ${CASCADE}`,
  };
}

/** Whether a row of `p` belongs in the partition, worked out from the bounds alone. */
function belongs(row: readonly (string | null)[], { partition, within, parent }: Placed): boolean {
  const key = row[within.columns[0]];
  const holds = ({ bound }: Placed['partition']) => {
    if (bound.kind === 'list') return bound.values.includes(key);
    if (bound.kind === 'range') return key !== null && +key >= +bound.from[0] && +key < +bound.to[0];
    if (bound.kind === 'default') return false;
    const [hash] = partitionHashes([columnOf('integer', [key === null ? null : +key])], ['integer'], parent ? 1 : 0);
    return hash % bound.modulus === bound.remainder;
  };
  const [holder = within.partitions.find(({ bound }) => bound.kind === 'default'), other] =
    within.partitions.filter(holds);
  return holder === partition && !other && (!parent || belongs(row, parent));
}

let engine: Engine;
beforeAll(async () => void (engine = await Engine.open()));
afterAll(() => engine.close());

test.each(Array.from({ length: SEEDS }, (_, seed) => seed))('rows stay where their keys say, seed %i', async (seed) => {
  const { options, step } = generator(seed);
  const writer = engine.writer(12, { ...BUDGETS, taskBytes: seed % 2 ? 400 : 2 ** 20 });
  const { runtime } = writer;
  const stored = async ({ columns, segments }: Table) => {
    const types = columns.map(({ type }) => type.name);
    const batches = await Promise.all(segments.map((segment) => readOnce(runtime, segment)));
    return batches.flatMap((batch, at) => rowsOf(batch, types).map((row) => ({ row, leaf: segments[at].partition! })));
  };
  await runStatements(writer, 'DROP TABLE IF EXISTS p, c, g', []);
  let snapshot = await engine.load(tables(options));
  const history = [options];
  let failures = 0;
  for (let count = 0; count < STEPS; count++) {
    const sql = step(layoutOf(snapshot.tables.get('p')!.partitioning!).all);
    const { sqlstate } = await answerOf(async () => (await runStatements(writer, sql, []), {}));
    history.push(`${sql.replace(CASCADE, '')} -- ${sqlstate}`);
    const story = history.join('\n');
    // A row may have no partition, and a random bound may not fit.
    expect([undefined, '23514', '42P16', '42P17'], story).toContain(sqlstate);
    if (sqlstate) failures++;
    snapshot = await runtime.catalog.latest();

    const { leaves, byId } = layoutOf(snapshot.tables.get('p')!.partitioning!);
    let parents: Map<string | null, number> | undefined;
    for (const name of ['p', 'c', 'g']) {
      const table = snapshot.tables.get(name)!;
      const [rows, twin] = [await stored(table), await stored(snapshot.tables.get(`twin_${name}`)!)];
      expect(rows.map(({ row }) => row.join()).sort(), story).toEqual(twin.map(({ row }) => row.join()).sort());
      const strays = rows.filter(({ row, leaf }) =>
        parents ? parents.get(row[1]) !== leaf : !belongs(row, byId.get(leaf)!),
      );
      expect(strays, story).toEqual([]);
      const shapes = (each: readonly Placed[]) => each.map(({ partition: { id, bound } }) => [id, bound]);
      expect(shapes(layoutOf(table.partitioning!).leaves), story).toEqual(shapes(leaves));
      parents = new Map(rows.map(({ row, leaf }) => [row[0], leaf]));
    }
  }
  expect(failures).toBeLessThan(STEPS * 0.8);
});

import { afterAll, beforeAll, expect, test } from 'vitest';
import { keyTypes } from '../../src/storage/partitions/bounds.js';
import { boundText } from '../../src/storage/partitions/describe.js';
import { partitionHashes } from '../../src/storage/partitions/hash.js';
import { layoutOf, segmentsIn } from '../../src/storage/partitions/layout.js';
import { rowCount } from '../../src/storage/table.js';
import { type TypeName, TYPES } from '../../src/types/sql-type.js';
import { columnOf } from '../../src/vector/column.js';
import { Engine } from '../support/engine.js';

let engine: Engine;
beforeAll(async () => void (engine = await Engine.open()));
afterAll(() => engine.close());

/** The hash of the first of the values. The others decide the column's form. */
function hashOf(type: TypeName, ...texts: (string | null)[]) {
  const values = texts.map((text) => (text === null ? null : TYPES[type].parse(text)));
  return partitionHashes([columnOf(type, values)], [type], 0)[0];
}

test('the hash is that of the stored format', () => {
  const pair = [columnOf('integer', [1]), columnOf('text', ['a'])];
  expect({
    integer: hashOf('integer', '42'),
    large: hashOf('bigint', '9223372036854775807'),
    numeric: hashOf('numeric', '-0.1'),
    nan: hashOf('double precision', 'NaN'),
    text: hashOf('text', 'crème'),
    date: hashOf('date', '2024-02-29'),
    timestamp: hashOf('timestamp', '2024-02-29 12:00:00.5'),
    uuid: hashOf('uuid', '00000000-0000-0000-0000-000000000001'),
    char: hashOf('bpchar', 'a '),
    interval: hashOf('interval', '1 day'),
    jsonb: hashOf('jsonb', '{"a": [1]}'),
    array: hashOf('integer[]', '{1,NULL}'),
    null: hashOf('text', null),
    pair: partitionHashes(pair, ['integer', 'text'], 1)[0],
  }).toMatchInlineSnapshot(`
    {
      "array": 773012998,
      "char": 2048826775,
      "date": 574929312,
      "integer": 1513483518,
      "interval": 839960296,
      "jsonb": 1154849854,
      "large": 1372111438,
      "nan": 1906624313,
      "null": 175809052,
      "numeric": 314703557,
      "pair": 1301790323,
      "text": 453844693,
      "timestamp": 200606660,
      "uuid": 1685471815,
    }
  `);
});

test('equal values hash alike in any width and form', () => {
  const sevens = [hashOf('smallint', '7'), hashOf('bigint', '7'), hashOf('bigint', '7', '9223372036854775807')];
  expect(new Set([...sevens, hashOf('numeric', '7.000'), hashOf('numeric', '7.0', '1e30')]).size).toBe(1);
  expect(hashOf('numeric', '0.3', '0.000000001')).toBe(hashOf('numeric', '0.30000000000000000000000'));
  expect(hashOf('numeric', '1e30')).toBe(hashOf('numeric', `1${'0'.repeat(30)}.00`));
  expect(hashOf('double precision', '-0')).toBe(hashOf('real', '0'));
  expect(hashOf('interval', '1 day')).toBe(hashOf('interval', '24 hours'));
});

async function leavesOf(sql: string) {
  const table = (await engine.load(sql)).tables.get('t')!;
  return layoutOf(table.partitioning!).leaves.map((leaf) => ({
    text: `${leaf.partition.name} ${boundText(leaf.partition.bound, keyTypes(table, leaf.within)).replace('FOR VALUES ', '')}`,
    rows: rowCount({ segments: segmentsIn(table, leaf) }),
  }));
}

test('hash by hash on one column spreads evenly', async () => {
  const leaves = await leavesOf(`CREATE TABLE t
    WITH (partition_by = 'hash (k)', partitions = 4, subpartition_by = 'hash (k)', subpartitions = 4)
    AS SELECT k * 1024 AS k FROM generate_series(1, 16000) k`);
  expect(leaves.filter(({ rows }) => Math.abs(rows - 1000) < 120)).toHaveLength(16);
});

test.each([
  ['int', '10', '-1, 0, 9', ['t_minus_10 FROM (-10) TO (0)', 't_0 FROM (0) TO (10)']],
  [
    'smallint',
    '1000',
    '32767, -32768',
    ['t_minvalue FROM (MINVALUE) TO (-32000)', 't_32000 FROM (32000) TO (MAXVALUE)'],
  ],
  ['numeric', '0.25', "0.3, 'NaN'", ['t_0_25 FROM (0.25) TO (0.50)', 'rest DEFAULT']],
  ['date', "'week'", "'2024-01-07'", ["t_2024_01_01 FROM ('2024-01-01') TO ('2024-01-08')"]],
  [
    'date',
    "'3 months'",
    "'1969-12-31', 'infinity', NULL",
    ["t_1969_10 FROM ('1969-10-01') TO ('1970-01-01')", 'rest DEFAULT'],
  ],
  ['date', "'year'", "'5874897-12-31'", ["t_5874897 FROM ('5874897-01-01') TO (MAXVALUE)"]],
  [
    'timestamptz',
    "'1 day'",
    "'2024-01-01 00:30+01'",
    ["t_2023_12_31 FROM ('2023-12-31 00:00:00+00') TO ('2024-01-01 00:00:00+00')"],
  ],
])('a key of type %s gets ranges in steps of %s', async (type, step, values, expected) => {
  const leaves = await leavesOf(`CREATE TABLE t (k ${type}) PARTITION BY RANGE (k) WITH (partition_interval = ${step});
    CREATE TABLE rest PARTITION OF t DEFAULT; INSERT INTO t VALUES (${values.replaceAll(', ', '), (')})`);
  expect(leaves.flatMap(({ text, rows }) => (rows > 0 ? text : []))).toEqual(expected);
});

test('an automatic range stops at its neighbours, and takes no name that is in use', async () => {
  const leaves = await leavesOf(`CREATE TABLE t (k int) PARTITION BY RANGE (k) WITH (partition_interval = 10);
    CREATE TABLE t_6 (k int); CREATE TABLE own PARTITION OF t FOR VALUES FROM (3) TO (6); INSERT INTO t VALUES (7), (1)`);
  expect(leaves.map(({ text }) => text)).toEqual([
    't_0 FROM (0) TO (3)',
    'own FROM (3) TO (6)',
    't_6_2 FROM (6) TO (10)',
  ]);
});

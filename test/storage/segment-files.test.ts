import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import * as arrow from '@uwdata/flechette';
import { expect, test } from 'vitest';
import { filesIn, useInstances } from '../support/services.js';

const dogear = useInstances('LMDB', { segmentRows: 1000 });

/** The file of the one segment that `sql` writes. */
async function segmentOf(sql) {
  const before = filesIn(dogear.data, 'segments');
  await dogear.write(sql).expect(200);
  return filesIn(dogear.data, 'segments').find((file) => !before.includes(file));
}

test('an Arrow library reads a segment with its true types', async () => {
  const micros = BigInt(Date.UTC(2024, 0, 31, 12)) * 1000n + 123_456n;
  const columns = [
    ['boolean', 'true', arrow.bool(), true],
    ['smallint', '-7', arrow.int16(), -7],
    ['integer', '70000', arrow.int32(), 70_000],
    ['bigint', '9007199254740993', arrow.int64(), 9007199254740993n],
    ['numeric(6,2)', '-12.5', { typeId: arrow.Type.Decimal, scale: 2 }, -1250n],
    ['real', '0.5', arrow.float32(), 0.5],
    ['double precision', '0.1', arrow.float64(), 0.1],
    ['text', 'é😀', { dictionary: arrow.utf8() }, 'é😀'],
    ['date', '2024-01-31', arrow.dateDay(), Date.UTC(2024, 0, 31)],
    ['timestamp', '2024-01-31 12:00:00.123456', arrow.timestamp(arrow.TimeUnit.MICROSECOND), micros],
    ['timestamptz', '2024-01-31 13:00:00.123456+01', arrow.timestamp(arrow.TimeUnit.MICROSECOND, 'UTC'), micros],
  ];
  const values = columns.map(([type, text]) => `CASE WHEN id <> 1 THEN '${text}'::${type} END`);
  const file = await segmentOf(`CREATE TABLE typed (${columns.map(([type]) => `"${type}" ${type}`)});
    INSERT INTO typed SELECT ${values} FROM nums`);
  const table = arrow.tableFromIPC(readFileSync(file), {
    useBigInt: true,
    useDecimalInt: true,
    useBigIntTimestamp: true,
  });
  expect(table.numRows).toBe(1000);
  expect(table.schema.fields).toMatchObject(columns.map(([name, , type]) => ({ name, type })));
  expect(table.children.map((column) => [column.at(1), column.at(999)])).toEqual(
    columns.map((column) => [null, column[3]]),
  );
});

const flipMiddle = (bytes) => bytes.map((byte, at) => (at === bytes.length >> 1 ? byte ^ 1 : byte));

test.each([
  ['changed', (file) => writeFileSync(file, flipMiddle(readFileSync(file)))],
  ['shortened', (file) => writeFileSync(file, readFileSync(file).subarray(0, 1000))],
  ['removed', (file) => rmSync(file)],
])('a %s segment gives a typed error, and its rows again once it is restored', async (name, damage) => {
  const file = await segmentOf(`CREATE TABLE ${name} (id bigint); INSERT INTO ${name} SELECT id FROM nums`);
  const intact = readFileSync(file);
  const sum = () => dogear.query(`SELECT sum(id) FROM ${name}`);
  damage(file);
  for (const reply of [await sum(), await sum()])
    expect(reply.body).toMatchObject({ status: 500, code: 'data_damaged' });
  writeFileSync(file, intact);
  expect((await sum()).body.data).toEqual([{ sum: '499500' }]);
});

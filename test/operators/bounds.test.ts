import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { call, columnRef } from '../../src/expressions/expression.js';
import { rowsForStep } from '../../src/expressions/step-size.js';
import { RowBuffer } from '../../src/operators/sinks/sink.js';
import { toFences } from '../../src/operators/spills/fences.js';
import { Scheduler } from '../../src/runtime/scheduler.js';
import { batchBytes, batchOf, gatherBatch } from '../../src/vector/batch.js';
import { columnOf, valueAt } from '../../src/vector/column.js';

const texts = (values) => batchOf([columnOf('text', values)], values.length);

test('a buffer of a few rows from each segment does not keep all their text alive', () => {
  const buffer = new RowBuffer(100_000, (rows) => rows);
  for (let segment = 0; segment < 50; segment++) {
    buffer.add(gatherBatch(texts([`row ${segment}`, 'x'.repeat(50_000)]), Int32Array.of(0)));
  }
  const [column] = buffer.finish().columns;
  expect(valueAt(column, 49)).toBe('row 49');
  expect(column.entries.bytes.length).toBeLessThan(250_000);
});

test('a step computes on few rows if they repeat a long text, and on all if it only passes them on', () => {
  const repeated = gatherBatch(texts(['x'.repeat(200_000)]), new Int32Array(4096));
  expect(rowsForStep([call('upper', columnRef(0, 'text'))], repeated)).toBe(5);
  expect(rowsForStep([columnRef(0, 'text')], repeated)).toBe(4096);
});

test('fences hold only the start of long keys', () => {
  expect(batchBytes(toFences(texts(['x'.repeat(100_000), 'short'])))).toBeLessThan(1100);
});

test('threads take chunks, then queries, then exports, and drop what is no longer wanted', async () => {
  const order = [];
  const scheduler = new Scheduler({ count: 1, send: async (_, { kind }) => ({ value: order.push(kind) }) });
  const outcomes = await Promise.allSettled([
    scheduler.run({ kind: 'first' }, 'export'),
    scheduler.run({ kind: 'export' }, 'export'),
    scheduler.run({ kind: 'unwanted' }, 'query', { isWanted: () => false }),
    scheduler.run({ kind: 'query' }, 'query'),
    scheduler.run({ kind: 'chunk' }, 'chunk'),
  ]);
  expect(order).toEqual(['first', 'chunk', 'query', 'export']);
  expect(outcomes[2].status).toBe('rejected');
});

test('work waits for the thread of its number, unless that works for another owner', async () => {
  const sent = [];
  const finish = [];
  const send = (thread, { kind }) =>
    new Promise((resolve) => ((finish[thread] = resolve), sent.push(`${kind} on ${thread}`)));
  const scheduler = new Scheduler({ count: 2, send });
  const [mine, theirs] = [{}, {}];
  const run = (number, owner) => scheduler.run({ kind: String(number) }, 'query', { affinity: { owner, number } });
  const runs = [run(1, mine), run(3, mine), run(5, theirs), run(0, mine)];
  for (const thread of [1, 0, 0, 1]) {
    await setImmediate();
    finish[thread]({ value: 0 });
  }
  expect(sent).toEqual(['1 on 1', '5 on 0', '3 on 1', '0 on 0']);
  await Promise.all(runs);
});

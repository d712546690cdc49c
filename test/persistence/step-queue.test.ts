import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { BullQueue } from '../../persistence/queue/bull-queue.js';
import { LocalQueue } from '../../persistence/queue/local-queue.js';
import { lanesOf } from '../../src/exports/step-queue.js';
import { startRedis } from '../support/processes.js';
import { hasProgram } from '../support/programs.js';

const ignore = () => undefined;

describe('a queue in the process', () => keepsTheContract(() => new LocalQueue(ignore)));

describe.skipIf(!hasProgram('redis-server'))('a queue in BullMQ', () => {
  let redis;
  beforeAll(async () => void (redis = await startRedis()));
  afterAll(() => redis.stop());
  keepsTheContract(() => BullQueue.connect(redis.url, randomUUID(), ignore));
});

function keepsTheContract(open) {
  /** Adds lane 0, and lists the lanes of all steps until `count` have begun and the queue has emptied. */
  async function stepsOf(count, firstStep) {
    const queue = await open();
    onTestFinished(() => queue.close());
    const add = (...lanes) => queue.add(lanesOf('export', lanes));
    const steps = [];
    await queue.work(async ({ lane }) => steps.push(lane) === 1 && firstStep(add), 1);
    await add(0);
    await vi.waitUntil(() => steps.length >= count, 20_000);
    await add(9);
    await vi.waitUntil(() => steps.includes(9), 20_000);
    return steps.filter((lane) => lane !== 9);
  }

  test('a lane that is added during its last step gets one more', async () => {
    expect(await stepsOf(2, (add) => add(0, 0).then(() => false))).toEqual([0, 0]);
  });

  test('so does one whose step fails', async () => {
    expect(await stepsOf(2, (add) => add(0).then(() => Promise.reject(new Error('away'))))).toEqual([0, 0]);
  });

  test('a waiting lane is not doubled, and a lane that wants more goes behind it', async () => {
    expect(await stepsOf(4, (add) => add(1, 2, 1).then(() => true))).toEqual([0, 1, 2, 0]);
  });
}

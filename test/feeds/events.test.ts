import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { createClient, range } from '../support/client.js';
import { hasProgram } from '../support/programs.js';
import { startInstance, useInstances } from '../support/services.js';
import { follow, openEvents } from './following.js';

const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

async function gauge({ url }, name) {
  return Number(new RegExp(`^${name} (.+)$`, 'm').exec(await (await fetch(`${url}/metrics`)).text())[1]);
}

describe('a stream of events', () => {
  const dogear = useInstances('LMDB');
  const changes = (path, at = 0) => `${dogear.instances[at].url}/v1/tables/${path}`;
  const named = (stream, wanted) => stream.events().filter(({ name }) => name === wanted);

  test('has an event for each item whatever its text, and resumes after any of them', async () => {
    const text = 'a\n\nevent: error\r\ndata: x\r\rid: 1\u2028';
    await dogear.write('CREATE TABLE s ("t\n\ndata: 1" text, j json)').expect(200);
    await dogear.write(`INSERT INTO s VALUES ($1, $2), ('b', '2')`, [text, '{\r\n\n"a":\r1}']).expect(200);
    const stream = await openEvents(changes('s/changes?shape=arrays&wait_ms=100'));
    expect(Object.fromEntries(stream.response.headers)).toMatchObject({ 'x-accel-buffering': 'no' });
    const { snapshot } = (await dogear.write(`UPDATE s SET j = '3'`)).body;
    await eventually(() => expect(named(stream, 'up_to_date').at(-1).data).toEqual({ snapshot }));
    await eventually(() => expect(stream.text).toMatch('\n\n: heartbeat\n\n'));
    stream.close();
    expect(stream.text).not.toMatch('\r');
    expect(stream.events()[0]).toMatchObject({ name: 'columns', data: { columns: [{ type: 'text' }, { name: 'j' }] } });
    const items = named(stream, 'message');
    expect(items.map(({ data }) => data.diff)).toEqual([1, 1, -1, -1, 1, 1]);
    expect(items[0].data.row).toEqual([text, { a: 1 }]);
    for (const [at, { id }] of [stream.events()[0], ...items].entries()) {
      const resumed = await openEvents(changes('s/changes?shape=arrays', 1), { 'last-event-id': id });
      await eventually(() => expect(named(resumed, 'up_to_date')).toHaveLength(1));
      resumed.close();
      expect(named(resumed, 'message')).toEqual(items.slice(at));
    }
  });

  test('ends with an error event, and then refuses to resume', async () => {
    await dogear.write('CREATE TABLE gone (id int)').expect(200);
    const stream = await openEvents(changes('gone/changes'));
    await dogear.write('INSERT INTO gone VALUES (1)').expect(200);
    await dogear.write('DROP TABLE gone').expect(200);
    await stream.ended;
    expect(named(stream, 'message')).toHaveLength(1);
    expect(stream.events().at(-1)).toMatchObject({ name: 'error', data: { status: 410, code: 'cursor_gone' } });
    const again = await openEvents(changes('gone/changes'), { 'last-event-id': stream.events().at(-2).id });
    expect(again.response.status).toBe(410);
  });

  test('ends when its feed is closed', async () => {
    const stream = await openEvents(changes('nums/changes?where.id=1&ttl_s=1'));
    await eventually(() => expect(named(stream, 'up_to_date')).toHaveLength(1));
    await dogear.delete(`/v1/cursors/${stream.events()[0].id}`).expect(204);
    await stream.ended;
    expect(stream.events().at(-1).data.detail).toMatch('closed');
  });

  test('ends in order when the process drains, as does a long poll', async () => {
    const lifecycle = { phase: 'ready' };
    const instance = await startInstance(dogear.options, { lifecycle });
    const reader = follow(
      createClient(() => [instance]),
      'nums',
    );
    await reader.catchUp();
    const waiting = reader.page({ wait_ms: 300_000 });
    const stream = await openEvents(`${instance.url}/v1/cursors/${reader.token}`);
    await eventually(async () => expect(await gauge(instance, 'dogear_feed_readers')).toBe(2));
    lifecycle.phase = 'draining';
    expect((await waiting).data).toEqual([]);
    await stream.ended;
    expect(named(stream, 'error')).toEqual([]);
    await instance.stop();
  });

  test('reads no further than its client does', async () => {
    await dogear.write(`CREATE TABLE wide AS SELECT n, repeat('x', 20000) AS pad FROM generate_series(1, 2000) n`);
    const [instance] = dogear.instances;
    const pages = vi.spyOn(instance.service.cursors, 'readPart');
    const headers = { accept: 'text/event-stream' };
    const response = await new Promise((resolve) => get(changes('wide/changes'), { headers }, resolve));
    await sleep(400);
    expect(pages.mock.calls.length).toBeLessThan(75);
    expect(await gauge(instance, 'dogear_request_memory_bytes')).toBeLessThan(2 ** 20);
    response.destroy();
    await eventually(async () => expect(await gauge(instance, 'dogear_feed_readers')).toBe(0));
  });
});

describe.skipIf(!hasProgram('redis-server'))('readers that wait', () => {
  const dogear = useInstances('Redis', { feedPollMs: 3_600_000, collectEveryMs: 3_600_000, runsExports: false });

  test('are woken through Redis, hold none of the budget, and share one read of each commit', async () => {
    const [reading, writing] = dogear.instances;
    const write = (sql) =>
      createClient(() => [writing])
        .write(sql)
        .expect(200);
    const { snapshot } = (await write('CREATE TABLE crowd (id int)')).body;
    const url = (id) => `${reading.url}/v1/tables/crowd/changes?since=${snapshot}&where.id=${id}&wait_ms=60000`;
    const pages = range(0, 300).map(async (id) => (await (await fetch(url(id))).json()).data);
    const { watches } = reading.service.feeds.resources.watcher;
    await eventually(() => expect([...watches.values()][0].waiters.all.size).toBe(300));
    expect(await gauge(reading, 'dogear_request_memory_bytes')).toBe(0);
    const reads = [vi.spyOn(reading.service.writes.runtime.blobs, 'get'), vi.spyOn(reading.service.state, 'read')];
    for (const id of range(0, 3)) await write(`INSERT INTO crowd VALUES (${id})`);
    await write('INSERT INTO crowd SELECT generate_series(3, 299)');
    expect(await Promise.all(pages)).toMatchObject(range(0, 300).map((id) => [{ diff: 1, row: { id } }]));
    expect(reads.flatMap(({ mock }) => mock.calls).length).toBeLessThan(20);
  });

  test('go on without Redis, only later', async () => {
    const instance = await startInstance({ ...dogear.options, feedPollMs: 200 });
    const stream = await openEvents(`${instance.url}/v1/tables/nums/changes?where.id=-1`);
    await dogear.redis.stop();
    await dogear.write('INSERT INTO nums VALUES (-1, 0)').expect(200);
    await eventually(() => expect(stream.text).toMatch('"row":{"id":-1,"k":0}'));
    const refused = await openEvents(`${instance.url}/v1/tables/nums/changes`);
    await refused.ended;
    expect([refused.response.status, refused.events()]).toMatchObject([
      200,
      [{ name: 'error', data: { status: 503 } }],
    ]);
    stream.close();
    await instance.stop();
  });
});

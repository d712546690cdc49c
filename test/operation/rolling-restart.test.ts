import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createClient, range } from '../support/client.js';
import { startDeployedNginx } from '../support/nginx.js';
import { removeFolder, scratchFolder, startDogear, startRedis } from '../support/processes.js';
import { hasProgram } from '../support/programs.js';
import { NUMS_CSV } from '../support/services.js';

test.skipIf(!hasProgram('nginx') || !hasProgram('redis-server'))(
  'behind deploy/nginx.conf, a rolling restart fails no request and repeats no write',
  async () => {
    const folder = scratchFolder();
    const redis = await startRedis(undefined, folder);
    const options = ['--data', path.join(folder, 'data'), '--redis', redis.url, '--threads', '0'];
    const start = (port) => startDogear([...options, '--drain-delay', '200ms', '--port', String(port)]);
    const servers = await Promise.all([start(0), start(0)]);
    const ports = servers.map(({ url }) => new URL(url).port);
    const nginx = await startDeployedNginx(folder, ports);
    onTestFinished(async () => {
      await Promise.all([nginx, redis, ...servers].map((one) => one.stop()));
      removeFolder(folder);
    });
    const dogear = createClient(() => [nginx]);
    await dogear.load('nums', NUMS_CSV).expect(200);
    await dogear.write('CREATE TABLE writes (id int)').expect(200);

    let isRestarting = true;
    let written = 0;
    const fetchByPost = (token) => dogear.post(`/v1/cursors/${token}`).send({ limit: 300 });
    async function read() {
      while (isRestarting) {
        const pages = [await dogear.query('SELECT id FROM nums ORDER BY -id', { limit: 300 })];
        while (pages.at(-1).body.next_cursor) pages.push(await fetchByPost(pages.at(-1).body.next_cursor));
        expect(pages.filter(({ status }) => status >= 400)).toEqual([]);
        expect(pages.flatMap(({ body }) => body.data ?? []).map(({ id }) => id)).toEqual(range(0, 1000).reverse());
      }
    }
    async function write() {
      while (isRestarting) await dogear.write('INSERT INTO writes VALUES ($1)', [written++]).expect(200);
    }
    async function restart() {
      for (const at of [0, 1]) {
        await servers[at].stop('SIGTERM');
        expect(servers[at].child.exitCode).toBe(0);
        servers[at] = await start(ports[at]);
      }
    }
    const outcomes = await Promise.allSettled([
      read(),
      read(),
      write(),
      restart().finally(() => (isRestarting = false)),
    ]);
    expect(outcomes.filter(({ status }) => status === 'rejected')).toEqual([]);
    const { body } = await dogear.query('SELECT count(*) AS rows, count(DISTINCT id) AS ids FROM writes').expect(200);
    expect(body.data).toEqual([{ rows: written, ids: written }]);
  },
);

test.skipIf(!hasProgram('nginx'))('behind deploy/nginx.conf, a write whose reply is lost is applied once', async () => {
  const folder = scratchFolder();
  const server = await startDogear(['--data', path.join(folder, 'data'), '--threads', '0', '--port', '0']);
  const { port } = new URL(server.url);
  let lostReplies = 0;
  const losesReplies = createServer((socket) => {
    const onward = socket.pipe(connect(Number(port), '127.0.0.1'));
    onward.once('data', () => {
      lostReplies++;
      onward.destroy();
      socket.resetAndDestroy();
    });
  });
  await once(losesReplies.listen(0, '127.0.0.1'), 'listening');
  const nginx = await startDeployedNginx(folder, [losesReplies.address().port, port]);
  onTestFinished(async () => {
    await Promise.all([nginx.stop(), server.stop(), once(losesReplies.close(), 'close')]);
    removeFolder(folder);
  });
  const dogear = createClient(() => [nginx]);

  // Requests go to each in turn, so one of each pair meets the server that loses its reply.
  const large = `id\n${range(0, 50_000).join('\n')}`;
  for (let turn = 0; turn < 2; turn++) await dogear.load('writes', large).expect(200);
  for (let turn = 0; turn < 2; turn++) await dogear.write('INSERT INTO writes VALUES (-1)').expect(200);
  expect(lostReplies).toBeGreaterThanOrEqual(2);
  const { body } = await dogear.query('SELECT count(*) AS rows, sum((id < 0)::int) AS inserted FROM writes');
  expect(body.data).toEqual([{ rows: 100_002, inserted: 2 }]);
});

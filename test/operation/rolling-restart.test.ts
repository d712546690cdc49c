import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createClient, range } from '../support/client.js';
import { freePort, removeFolder, scratchFolder, startDogear, startProcess, startRedis } from '../support/processes.js';
import { hasProgram, programPath, ROOT } from '../support/programs.js';
import { NUMS_CSV } from '../support/services.js';

/** Runs deploy/nginx.conf, with nothing changed but its addresses. */
async function startDeployedNginx(folder, ports) {
  const address = `127.0.0.1:${await freePort()}`;
  const site = readFileSync(path.join(ROOT, 'deploy/nginx.conf'), 'utf8')
    .replace(/dogear-(\d):4680/g, (_, number) => `127.0.0.1:${ports[number - 1]}`)
    .replace('listen 8080', `listen ${address}`);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  const main = 'daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}';
  writeFileSync(path.join(folder, 'nginx.conf'), `${main} http { access_log off; ${temporary.join(' ')}\n${site} }`);
  const args = ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'];
  return { ...(await startProcess(programPath('nginx'), args, /nginx\/\d/)), url: `http://${address}` };
}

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

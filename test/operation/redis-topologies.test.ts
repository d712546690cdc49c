import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Redis } from 'ioredis';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { connectRedis } from '../../persistence/redis/connection.js';
import { parseRedisUrl } from '../../persistence/redis/redis-url.js';
import { createClient, range } from '../support/client.js';
import { freePort, removeFolder, scratchFolder, startDogear, startProcess } from '../support/processes.js';
import { hasProgram, programPath } from '../support/programs.js';
import { NUMS_CSV } from '../support/services.js';

const PASSWORD = 'p@ss/word';
const IN_URL = encodeURIComponent(PASSWORD);
const SORT = 'SELECT id FROM nums ORDER BY -id';
const eventually = (check) => vi.waitFor(check, { timeout: 40_000, interval: 50 });

test('a URL names the topology, the hosts and the credentials', () => {
  expect(parseRedisUrl(`rediss+sentinel://me:${IN_URL}@a,[::1]:7/main/2?sentinel_password=s`)).toEqual({
    topology: 'sentinel',
    isTls: true,
    hosts: [
      { host: 'a', port: 26_379 },
      { host: '::1', port: 7 },
    ],
    username: 'me',
    password: PASSWORD,
    db: 2,
    master: 'main',
    sentinelPassword: 's',
  });
});

test.each([
  'redis://:hidden@a,b',
  'redis://:hidden/@a',
  'redis://:hidden%@a',
  'redis://a?password=hidden',
  'redis+sentinel://:hidden@a',
  'redis+cluster://:hidden@a/1',
])('%s is refused without being repeated', (url) => {
  expect(() => parseRedisUrl(url)).toThrow(/^expected a Redis URL(?!.*hidden)/);
});

describe.skipIf(!hasProgram('redis-server') || !hasProgram('openssl'))('with TLS and a password', () => {
  let folder, tls, cleanUps;

  beforeEach(() => {
    folder = scratchFolder();
    cleanUps = [];
    const certify = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem';
    const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1'];
    execFileSync(programPath('openssl'), [...certify.split(' '), ...subject], { cwd: folder, stdio: 'pipe' });
    tls = { ca: readFileSync(path.join(folder, 'cert.pem')) };
  });

  afterEach(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
    removeFolder(folder);
  });

  async function startNode(settings = [], args = []) {
    const port = await freePort();
    const lines = [
      ...['port 0', `tls-port ${port}`, 'bind 127.0.0.1', `requirepass ${PASSWORD}`, 'tls-auth-clients no'],
      ...['tls-cert-file cert.pem', 'tls-key-file key.pem', 'tls-ca-cert-file cert.pem', 'tls-replication yes'],
      ...settings,
    ];
    const file = path.join(folder, `${port}.conf`);
    writeFileSync(file, lines.join('\n'));
    const ready = /Ready to accept connections|\+monitor/;
    const node = await startProcess(programPath('redis-server'), [file, ...args], ready, { cwd: folder });
    const admin = new Redis({ host: '127.0.0.1', port, password: PASSWORD, tls, retryStrategy: null });
    cleanUps.push(node.stop, () => admin.disconnect());
    return { ...node, port, admin: admin.on('error', () => undefined), host: `127.0.0.1:${port}` };
  }

  async function serve(url) {
    const args = ['--data', path.join(folder, 'data'), '--threads', '0', '--redis', url];
    const server = await startDogear(args, { NODE_EXTRA_CA_CERTS: path.join(folder, 'cert.pem') });
    cleanUps.push(server.stop);
    const dogear = { ...server, ...createClient(() => [server]) };
    await dogear.load('nums', NUMS_CSV).expect(200);
    return dogear;
  }

  async function expectExport(dogear) {
    const { id } = (await dogear.post('/v1/exports').send({ sql: SORT }).expect(202)).body;
    const status = async () => (await dogear.get(`/v1/exports/${id}`)).body;
    await eventually(async () => expect(await status()).toMatchObject({ status: 'succeeded', rows: 1000 }));
  }

  /** Asks every node, since a subscription may be on any. */
  async function expectAnnouncements(dogear, nodes) {
    const [listener, ...admins] = [nodes[0], ...nodes].map(({ admin }) => admin.duplicate());
    cleanUps.push(() => [listener, ...admins].forEach((redis) => redis.disconnect()));
    const channels = () => Promise.all(admins.map((admin) => admin.pubsub('CHANNELS', 'dogear:*:commits')));
    await eventually(async () => expect((await channels()).flat()).toHaveLength(1));
    const heard = [];
    await listener.on('message', (_, text) => heard.push(Number(text))).subscribe((await channels()).flat()[0]);
    await eventually(async () => {
      await dogear.write('INSERT INTO nums VALUES (-1, 0)').expect(200);
      expect(heard).not.toEqual([]);
    });
  }

  test('a standalone server is used only with the right password and a trusted certificate', async () => {
    const { host } = await startNode();
    const connect = (password, overrides) => connectRedis(`rediss://:${password}@${host}`, () => undefined, overrides);
    await expect(connect('hidden', { tls })).rejects.toThrow(/^cannot connect to Redis: WRONGPASS(?!.*hidden)/);
    await expect(connect(IN_URL, {})).rejects.toThrow('self-signed certificate');
    const redis = await connect(IN_URL, { tls });
    expect(await redis.ping().finally(() => redis.disconnect())).toBe('PONG');
  });

  test('a cursor continues, and exports run, after Sentinel has replaced a dead master', async () => {
    const master = await startNode(['repl-diskless-sync-delay 0']);
    const replica = await startNode([`replicaof 127.0.0.1 ${master.port}`, `masterauth ${PASSWORD}`]);
    await eventually(async () => expect(await replica.admin.info('replication')).toMatch('master_link_status:up'));
    const watch = [`monitor main 127.0.0.1 ${master.port} 1`, `auth-pass main ${PASSWORD}`];
    const timing = ['down-after-milliseconds main 1000', 'failover-timeout main 2000'];
    const sentinel = await startNode(
      [...watch, ...timing].map((line) => `sentinel ${line}`),
      ['--sentinel'],
    );
    const dogear = await serve(`rediss+sentinel://:${IN_URL}@${sentinel.host}/main?sentinel_password=${IN_URL}`);
    const token = (await dogear.query(SORT, { limit: 1 }).expect(200)).body.next_cursor;
    await eventually(async () => expect(await replica.admin.keys('*:rows')).toHaveLength(1));
    await eventually(() => expect(sentinel.output()).toMatch('+slave'));

    await master.stop();
    const { body } = await eventually(() => dogear.fetch(token, { limit: 1 }).expect(200));
    expect(body.data).toEqual([{ id: 998 }]);
    await expectExport(dogear);
    await expectAnnouncements(dogear, [replica]);
    expect(dogear.output()).not.toMatch(/p(@|%40)ss/);
  });

  test('cursors spread over the nodes of a cluster, and exports run', async () => {
    const nodes = [];
    for (const at of range(0, 2)) {
      const bus = await freePort();
      const settings = ['enabled yes', `port ${bus}`, `config-file nodes-${at}.conf`, 'announce-ip 127.0.0.1'];
      const node = await startNode([...settings.map((line) => `cluster-${line}`), 'tls-cluster yes']);
      await node.admin.call('CLUSTER', 'ADDSLOTSRANGE', at * 8192, at * 8192 + 8191);
      await nodes[0]?.admin.call('CLUSTER', 'MEET', '127.0.0.1', node.port, bus);
      nodes.push(node);
    }
    for (const { admin } of nodes)
      await eventually(async () => expect(await admin.cluster('INFO')).toMatch('cluster_state:ok'));

    const dogear = await serve(`rediss+cluster://:${IN_URL}@${nodes.map(({ host }) => host).join(',')}`);
    const results = await Promise.all(range(0, 30).map(() => dogear.rows(`${SORT} LIMIT 3`, { limit: 2 })));
    expect(results).toEqual(Array(30).fill([[999], [998], [997]]));
    for (const { admin } of nodes) expect(await admin.keys('*:rows')).not.toEqual([]);
    await expectExport(dogear);
    await expectAnnouncements(dogear, nodes);
  });
});

import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { EventSource } from 'undici';
import { describe, expect, test, vi } from 'vitest';
import { effort } from '../sql/arbitraries.js';
import { QueryWriter } from '../sql/nested-queries.js';
import { range } from '../support/client.js';
import { useFleet } from '../support/fleet.js';
import { startDeployedNginx } from '../support/nginx.js';
import { removeFolder, scratchFolder } from '../support/processes.js';
import { hasProgram } from '../support/programs.js';
import { follow, sortedRows } from './following.js';

const { numRuns: COMMITS, seed } = effort(60);
const COMMITS_PER_KILL = 30;

const VIEWS = `
  CREATE MATERIALIZED VIEW totals AS SELECT a, count(*), sum(b), min(t) FROM s GROUP BY a;
  CREATE MATERIALIZED VIEW joined AS SELECT r.a, r.t, u.b FROM r LEFT JOIN u ON u.a = r.b;
  CREATE MATERIALIZED VIEW tops AS SELECT w.a, x.b FROM u w, LATERAL (SELECT b FROM s WHERE a = w.a ORDER BY b LIMIT 2) x`;

const UPHEAVALS = ['VACUUM FULL', 'TRUNCATE u', 'INSERT INTO u SELECT DISTINCT * FROM r', 'DELETE FROM r WHERE a > 1'];

/** Each feed's table, its options, and the query for its rows. */
const FEEDS = [
  ...['r', 's', 'u', 'totals', 'joined', 'tops'].map((name) => [name, {}, `TABLE ${name}`]),
  ['r', { 'where.t': '', 'where.b': 1 }, `SELECT * FROM r WHERE t = '' AND b = 1`],
  ['tops', { 'where.a': 2 }, 'SELECT * FROM tops WHERE a = 2'],
];

describe.skipIf(!hasProgram('redis-server'))('while servers are killed', () => {
  const fleet = useFleet('Redis', ['--drain-delay', '0']);

  async function restart(at, signal) {
    const { port } = new URL(fleet.servers[at].url);
    await fleet.servers[at].stop(signal);
    fleet.servers[at] = await fleet.start(['--port', port]);
  }

  test('each feed folds to its rows after every random commit', { timeout: 3_600_000 }, async () => {
    const [numbers] = fc.sample(fc.noBias(fc.infiniteStream(fc.nat())), { seed, numRuns: 1 });
    const below = (end) => numbers.next().value % end;
    const writer = new QueryWriter(numbers);
    const write = (sql) => fleet.write(sql).set('Idempotency-Key', randomUUID()).expect(200);
    await write(writer.tables() + VIEWS);
    const readers = FEEDS.map(([table, opening]) => follow(fleet, table, opening));
    const laggards = FEEDS.map(([table, opening]) => follow(fleet, table, opening));
    const check = async (reader, at, limit) => {
      await reader.catchUp({ limit });
      expect(reader.rows(), FEEDS[at][2]).toEqual(await sortedRows(fleet, FEEDS[at][2]));
    };
    for (const commit of range(1, COMMITS + 1)) {
      await write(below(12) === 0 ? UPHEAVALS[below(UPHEAVALS.length)] : writer.changes());
      if (commit % COMMITS_PER_KILL === COMMITS_PER_KILL / 2) {
        // Some stop inside a commit, and some lose the answers to their requests.
        for (const reader of [...readers, ...laggards]) await reader.page({ limit: 1 });
        const lost = Promise.allSettled(readers.map((reader) => reader.request({ wait_ms: 50 })));
        await restart(below(2), 'SIGKILL');
        await lost;
      }
      for (const [at, reader] of readers.entries()) await check(reader, at, [1, 3, 1000, 1000][below(4)]);
    }
    for (const [at, reader] of laggards.entries()) await check(reader, at, 50);
  });

  test.skipIf(!hasProgram('nginx'))('an EventSource behind deploy/nginx.conf gets each item once', async () => {
    const folder = scratchFolder();
    const nginx = await startDeployedNginx(
      folder,
      fleet.servers.map(({ url }) => new URL(url).port),
    );
    await fleet.write('CREATE TABLE live AS SELECT generate_series(0, 2999) AS id').expect(200);
    const source = new EventSource(`${nginx.url}/v1/tables/live/changes`);
    const ids = [];
    let connections = 0;
    source.addEventListener('columns', () => connections++);
    source.onmessage = ({ data }) => ids.push(JSON.parse(data).row.id);
    const insert = async (id) => {
      await fleet.write('INSERT INTO live VALUES ($1)', [id]).expect(200);
      await vi.waitFor(() => expect(ids.at(-1)).toBe(id), { timeout: 20_000 });
    };
    try {
      await vi.waitFor(() => expect(ids.length).toBeGreaterThan(0), { timeout: 20_000 });
      for (const [round, signal] of ['SIGKILL', 'SIGTERM'].entries()) {
        const metrics = await (await fetch(`${fleet.servers[0].url}/metrics`)).text();
        await restart(/^dogear_feed_readers 1$/m.test(metrics) ? 0 : 1, signal);
        await insert(3000 + round);
      }
      expect([connections, ids]).toEqual([3, range(0, 3002)]);
    } finally {
      source.close();
      await nginx.stop();
      removeFolder(folder);
    }
  });
});

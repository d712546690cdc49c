import { removeFolder, scratchFolder, startDogear } from '../test/support/processes.js';
import { ORDERS, post } from './dataset.js';
import { closeConnections, get, rowsOf } from './reader.js';
import { checkSameRows, figure, inRounds, printComparison, timed } from './report.js';
import { dogearPath } from './systems.js';

const PARTITIONS = 100;
const ROUNDS = 9;
const ONE_DAY = "day = '2024-02-10'";

/** Each plain table has the rows of its partitioned twin, in the same order. */
function statementsFor(orders: number): string[] {
  return [
    `CREATE TABLE orders (id bigint PRIMARY KEY, day date, customer integer, amount numeric(10, 2))
     PARTITION BY LIST (day) WITH (partition_per_value)`,
    `INSERT INTO orders SELECT n, date '2024-01-01' + n % ${PARTITIONS}, n::bigint * 7919 % 100003, n % 9973 / 100.0
     FROM generate_series(1, ${orders}) n`,
    "CREATE TABLE lines (order_id bigint NOT NULL REFERENCES orders, quantity integer) WITH (partition_by = 'reference')",
    'INSERT INTO lines SELECT id, customer % 7 + n FROM orders, generate_series(1, 2) n',
    `CREATE TABLE plain_orders AS SELECT * FROM orders`,
    'ALTER TABLE plain_orders ADD PRIMARY KEY (id)',
    `CREATE TABLE plain_lines AS SELECT * FROM lines`,
    `CREATE TABLE one_day AS SELECT * FROM orders WHERE ${ONE_DAY}`,
    'ALTER TABLE one_day ADD PRIMARY KEY (id)',
  ];
}

const PRUNED = {
  'a sum': `SELECT count(*), sum(amount) FROM orders WHERE ${ONE_DAY}`,
  'a page of 100 rows': `SELECT * FROM orders WHERE ${ONE_DAY} LIMIT 100`,
};

const JOIN = 'FROM orders JOIN lines ON order_id = id';
const BY_CUSTOMER = 'SELECT day, customer, sum(amount) AS total FROM orders GROUP BY 1, 2';

const DIVIDED = {
  'A sum for each day': 'SELECT day, sum(amount) FROM orders GROUP BY 1 ORDER BY 1',
  'The best of many groups': `${BY_CUSTOMER} ORDER BY 3 DESC, 1, 2 LIMIT 10`,
  'The first of many groups': `SELECT count(total) FROM (${BY_CUSTOMER} LIMIT 100) first`,
  'A sum over a join': `SELECT sum(amount * quantity) ${JOIN}`,
  'A sum for each day over a join': `SELECT day, sum(amount * quantity) ${JOIN} GROUP BY 1 ORDER BY 1`,
};

/** Each sample is the mean of so many requests, one after another. */
async function compare(url: string, title: string, queries: Record<string, string>, requests: number): Promise<void> {
  const paths = Object.values(queries).map((sql) => `${dogearPath(sql, 1000)}&wait_ms=300000`);
  const [rows, expected] = [await get(url, paths[0]), await get(url, paths[1])];
  checkSameRows(title, rowsOf(rows), rowsOf(expected));
  const sample = async (path: string) => {
    const ms = await timed(async () => {
      for (let request = 0; request < requests; request++) await get(url, path);
    });
    return ms / requests;
  };
  await inRounds(2, paths, sample);
  printComparison(`${title}, ms`, Object.keys(queries), await inRounds(ROUNDS, paths, sample), 'lower');
}

/** What pruning costs, and what going partition by partition gains. */
export async function measurePartitions(orders = ORDERS): Promise<void> {
  const folder = scratchFolder();
  const server = await startDogear(['--data', folder]);
  try {
    for (const sql of statementsFor(orders)) await post(`${server.url}/v1/statements`, JSON.stringify({ sql }));
    for (const [title, sql] of Object.entries(PRUNED)) {
      const queries = { 'A table with only that partition': sql.replace('orders', 'one_day'), Partitioned: sql };
      await compare(server.url, `1 of ${PARTITIONS} partitions of ${figure(orders)} rows: ${title}`, queries, 300);
    }
    for (const [title, sql] of Object.entries(DIVIDED)) {
      const queries = {
        'Partition by partition': sql,
        'The plain plan': sql.replace(/\b(orders|lines)\b/g, 'plain_$1'),
      };
      await compare(server.url, title, queries, 1);
    }
  } finally {
    await closeConnections();
    await server.stop();
    removeFolder(folder);
  }
}

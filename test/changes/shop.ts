// A schema with every feature of tables, random requests on it, and their equals for a PostgreSQL with plain tables.
import fc from 'fast-check';
import { oneOf, sql } from '../sql/arbitraries.js';

const VIEWS = {
  spent: 'SELECT customer, count(*) AS n, sum(amount), max(amount) FROM orders JOIN lines ON id = order_id GROUP BY 1',
  latest:
    'SELECT c.id, c.region, o.id AS last FROM customers c LEFT JOIN LATERAL (SELECT id FROM orders WHERE customer = c.id ORDER BY day DESC, id LIMIT 2) o ON true',
  regions: 'SELECT region, sum(n) FROM spent JOIN customers ON id = customer GROUP BY 1',
  early: 'SELECT order_id, item, region FROM lines_0 JOIN customers ON id = item',
};

export function schema(isPlain: boolean): string {
  const own = (text: string) => (isPlain ? '' : text);
  const views = Object.entries(VIEWS).map(([name, query]) => `CREATE ${own('MATERIALIZED')} VIEW ${name} AS ${query}`);
  return `CREATE TABLE customers (id integer PRIMARY KEY, region text, email text UNIQUE) ${own("WITH (cluster_by = 'region')")};
    CREATE TABLE orders (id integer PRIMARY KEY, day integer NOT NULL, customer integer, total integer DEFAULT 0)
      ${own("PARTITION BY RANGE (day) WITH (partition_interval = 10, subpartition_by = 'hash (customer)', subpartitions = 2)")};
    CREATE TABLE lines (order_id integer NOT NULL REFERENCES orders ON DELETE CASCADE, item integer, amount integer,
      PRIMARY KEY (order_id, item)) ${own("WITH (partition_by = 'reference')")};
    CREATE TABLE parcels (order_id integer, item integer, FOREIGN KEY (order_id, item) REFERENCES lines ON DELETE CASCADE)
      ${own("WITH (partition_by = 'reference')")};
    CREATE TABLE stock (item integer PRIMARY KEY, amount integer) ${own('PARTITION BY HASH (item) WITH (partitions = 2)')};
    CREATE TABLE notes (number serial, seen bigint);
    INSERT INTO customers SELECT g, 'r' || g % 3, 'e' || g FROM generate_series(0, 30) g;
    INSERT INTO orders SELECT g, g * 7 % 30, g % 23, g FROM generate_series(0, 60) g;
    INSERT INTO lines SELECT g / 3, g % 3 + g % 7 * 3, g FROM generate_series(0, 150) g;
    INSERT INTO parcels SELECT order_id, item FROM lines WHERE amount % 5 = 0;
    INSERT INTO stock SELECT g, g FROM generate_series(0, 30) g;
    ${isPlain ? 'CREATE VIEW lines_0 AS SELECT l.* FROM lines l JOIN orders ON id = order_id WHERE day < 10;' : ''}
    ${views.join(';')}`;
}

export interface Request {
  /** What has the same effect in PostgreSQL. */
  readonly plain: string;
  /** Statements, or else a load. */
  readonly sql?: string;
  readonly load?: { readonly table: string; readonly mode: string; readonly csv: string };
  /** It may be refused for partitions that PostgreSQL does not have. */
  readonly mayFail?: true;
}

const upTo = (max: number) => fc.noBias(fc.integer({ min: 0, max }));
/** Mostly from a few values, so that writes meet. */
const crowded = (max: number) => fc.oneof(upTo(3), upTo(3), upTo(max));
const [id, day, small] = [crowded(80), fc.oneof(upTo(19), upTo(69)), crowded(35)];
const extra = oneOf('a', 'b');
const altered = oneOf('orders', 'lines', 'customers', 'stock');
const someOrders = fc.oneof(
  sql`id = ${id}`,
  sql`id IN (${id}, ${id}, ${id})`,
  sql`customer = ${small}`,
  sql`day = ${day}`,
  sql`id % 17 = ${upTo(16)}`,
);

const change = fc.oneof(
  sql`INSERT INTO orders (id, day, customer) VALUES (${id}, ${day}, ${small})`,
  sql`INSERT INTO orders (id, day, customer) SELECT g + ${id}, (g * 7 + ${day}) % 70, ${small} FROM generate_series(0, ${upTo(9)}) g ON CONFLICT DO NOTHING`,
  sql`INSERT INTO orders (id, day, customer) VALUES (${id}, ${day}, ${small}) ON CONFLICT (id) DO UPDATE SET day = excluded.day, total = orders.total + 1`,
  sql`UPDATE orders SET ${fc.oneof(sql`day = ${day}`, sql`customer = ${small}`, oneOf('total = total + 1', 'day = 3'))} WHERE ${someOrders}`,
  sql`UPDATE orders SET total = (SELECT sum(amount) % 100 FROM lines WHERE order_id = id) WHERE ${someOrders}`,
  sql`DELETE FROM orders WHERE ${someOrders}`,
  sql`INSERT INTO lines (order_id, item, amount) VALUES (${id}, ${small}, ${id})`,
  sql`INSERT INTO lines (order_id, item, amount) SELECT id, ${small}, day FROM orders WHERE ${someOrders} ON CONFLICT (order_id, item) DO UPDATE SET amount = lines.amount + 1`,
  sql`UPDATE lines SET order_id = ${id} WHERE order_id = ${id}`,
  sql`INSERT INTO parcels SELECT order_id, item FROM lines WHERE order_id = ${id} AND item > ${small}`,
  sql`DELETE FROM lines WHERE item = ${small} AND amount % 2 = 0`,
  sql`UPDATE customers SET region = 'r' || ${upTo(4)} WHERE id = ${small}`,
  sql`INSERT INTO customers (id, region, email) VALUES (${small}, NULL, 'e' || ${small})`,
  sql`DELETE FROM customers WHERE email = 'e' || ${small}`,
  sql`UPDATE stock SET amount = amount + 1 WHERE item % 5 = ${upTo(4)}`,
  sql`INSERT INTO stock (item, amount) VALUES (${small}, 1) ON CONFLICT (item) DO UPDATE SET amount = stock.amount * 2 % 1000`,
  sql`DELETE FROM stock WHERE item = ${small}`,
  sql`INSERT INTO notes (seen) SELECT count(*) FROM ${fc.oneof(sql`orders WHERE ${someOrders}`, sql`stock WHERE amount > ${small}`, oneOf('early', 'lines_0', 'spent WHERE n > 3'))}`,
  sql`UPDATE notes SET seen = seen + 1 WHERE number % 7 = ${upTo(6)}`,
);

const alteration = fc.oneof(
  sql`ALTER TABLE ${altered} ADD IF NOT EXISTS ${extra} integer ${fc.oneof(oneOf(''), sql`DEFAULT ${small}`)}`,
  sql`ALTER TABLE ${oneOf('orders', 'customers', 'stock')} DROP IF EXISTS ${extra}`,
  sql`UPDATE ${altered} SET ${extra} = ${small} WHERE ${extra} IS NULL`,
  sql`ALTER TABLE ${oneOf('orders', 'stock')} ALTER ${extra} TYPE integer USING 5`,
  oneOf('DROP CONSTRAINT IF EXISTS customers_email_key', 'ADD CONSTRAINT customers_email_key UNIQUE (email)').map(
    (action) => `ALTER TABLE customers ${action}`,
  ),
  sql`ALTER TABLE stock ${oneOf('DROP CONSTRAINT IF EXISTS few', 'ADD CONSTRAINT few CHECK (amount < 70)')}`,
  oneOf('ALTER TABLE stock RENAME TO s; UPDATE s SET amount = 0 WHERE item = 7; ALTER TABLE s RENAME TO stock'),
);

const rearrangement = fc.oneof(
  sql`VACUUM ${oneOf('', 'FULL')} ${oneOf('', 'orders', 'lines', 'customers', 'stock')}`,
  sql`CLUSTER ${oneOf('customers', 'orders USING orders_pkey', 'lines USING lines_pkey')}`,
  sql`ALTER TABLE ${oneOf('stock SET (partitions', 'orders SET (subpartitions')} = ${oneOf(1, 2, 3)})`,
  oneOf(21, 32, 43, 54).map(
    (to) => `CREATE TABLE below_${to} PARTITION OF orders FOR VALUES FROM (${to - (to % 10)}) TO (${to}) WITH (split)`,
  ),
  oneOf('orders (customer, day DESC)', 'orders (a)', 'lines (item)', 'stock (amount)', 'customers (b)').map((on) => {
    const name = on.replace(/\W+/g, '_');
    return `DROP INDEX IF EXISTS ${name}; CREATE INDEX ${name} ON ${on}`;
  }),
  oneOf('ALTER TABLE stock SET WITHOUT CLUSTER', "ALTER TABLE stock SET (cluster_by = 'amount')"),
  oneOf('latest', 'regions', 'early').map(
    (name) => `DROP MATERIALIZED VIEW ${name}; CREATE MATERIALIZED VIEW ${name} AS ${VIEWS[name]}`,
  ),
  oneOf(1, 2, 3).map(
    (modulus) =>
      `ALTER TABLE stock DETACH PARTITION stock_p0; ALTER TABLE stock ATTACH PARTITION stock_p0 FOR VALUES WITH (MODULUS ${modulus}, REMAINDER 0)`,
  ),
  oneOf(...Object.keys(VIEWS)).map((name) => `REFRESH MATERIALIZED VIEW ${name}`),
);

/** The first column is the key. */
function upserting(table: string, columns: string[], ...values: fc.Arbitrary<number>[]): fc.Arbitrary<Request> {
  const set = columns.slice(1).map((column) => `${column} = excluded.${column}`);
  return fc.uniqueArray(fc.tuple(...values), { minLength: 1, selector: ([key]) => key }).map((rows) => ({
    load: { table, mode: 'upsert', csv: `${columns.join()}\n${rows.join('\n')}\n` },
    plain: `INSERT INTO ${table} (${columns.join()}) VALUES (${rows.join('), (')})
      ON CONFLICT (${columns[0]}) DO UPDATE SET ${set.join()}`,
  }));
}

const asItIs = (text: string): Request => ({ sql: text, plain: text });

export const request: fc.Arbitrary<Request> = fc.oneof(
  { weight: 24, arbitrary: fc.array(change, { minLength: 1, maxLength: 2 }).map((all) => asItIs(all.join('; '))) },
  { weight: 3, arbitrary: alteration.map(asItIs) },
  { weight: 1, arbitrary: fc.tuple(change, alteration, change).map((all) => asItIs(all.join('; '))) },
  { weight: 5, arbitrary: rearrangement.map((text): Request => ({ sql: text, plain: '', mayFail: true })) },
  { weight: 2, arbitrary: upserting('orders', ['id', 'day'], id, day) },
  { weight: 1, arbitrary: upserting('stock', ['item', 'amount'], small, id) },
  fc.tuple(oneOf('DELETE FROM %', 'UPDATE % SET total = total + 2'), someOrders).map(([start, where]) => ({
    sql: `${start.replace('%', 'orders_0')} WHERE ${where}`,
    plain: `${start.replace('%', 'orders')} WHERE ${where} AND day < 10`,
  })),
  oneOf<Request>(
    { sql: 'TRUNCATE orders_10 CASCADE', plain: 'DELETE FROM orders WHERE day BETWEEN 10 AND 19' },
    { sql: 'DROP TABLE orders_60', plain: 'DELETE FROM orders WHERE day >= 60', mayFail: true },
    asItIs('TRUNCATE stock; INSERT INTO stock (item, amount) SELECT item, count(*) FROM lines GROUP BY 1'),
  ),
);

export const WHOLE = ['customers', 'orders', 'lines', 'parcels', 'stock', 'notes', ...Object.keys(VIEWS)].map(
  (name) => `TABLE ${name}`,
);

/** Those with ORDER BY leave no ties. */
export const query = fc.record({
  sql: oneOf(
    'SELECT * FROM customers WHERE id = $1',
    'SELECT * FROM orders WHERE id = $1',
    'SELECT * FROM orders WHERE customer = $1 ORDER BY day DESC, id',
    'SELECT * FROM orders WHERE day > $1 ORDER BY id DESC',
    'SELECT * FROM lines WHERE item < $1 ORDER BY order_id, item',
    'SELECT * FROM stock WHERE amount <> $1 ORDER BY item',
    'SELECT * FROM orders JOIN lines ON id = order_id WHERE day < $1',
    'SELECT * FROM orders LEFT JOIN lines ON id = order_id JOIN customers c ON c.id = customer WHERE c.id = $1',
    'SELECT id, day, count(item) FROM orders LEFT JOIN lines ON id = order_id AND item > $1 GROUP BY id',
    'SELECT * FROM lines FULL JOIN stock USING (item) WHERE order_id IS DISTINCT FROM $1',
    'SELECT min(id), max(id) FROM orders WHERE customer <> $1',
    'SELECT * FROM spent WHERE customer >= $1 ORDER BY customer',
  ),
  params: fc.tuple(small),
});

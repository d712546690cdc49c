// Writes the made-up shop that `npm start` serves. The files are the same every time, so they are loaded only once.
import { mkdirSync, writeFileSync } from 'node:fs';

const CITIES = ['Lisbon', 'Kraków', 'Osaka', 'Nairobi', 'São Paulo', 'Toronto', 'Zürich', 'Auckland'];
const PRODUCTS = ['atlas', 'bookmark', 'dictionary', 'fountain pen', 'notebook', 'novel', 'reading lamp'];
const CUSTOMERS = 500;

let seed = 1;
const below = (limit) => (seed = (seed * 48_271) % 2_147_483_647) % limit;

function writeCsv(name, header, count, row) {
  const lines = Array.from({ length: count }, (_, at) => row(at + 1).join(','));
  writeFileSync(`.demo/${name}.csv`, `${header}\n${lines.join('\n')}\n`);
}

mkdirSync('.demo', { recursive: true });
writeCsv('customers', 'id,name,city', CUSTOMERS, (id) => [id, `Customer ${id}`, CITIES[below(CITIES.length)]]);
writeCsv('orders', 'id,customer_id,product,amount,ordered_at', 20_000, (id) => [
  id,
  1 + below(CUSTOMERS),
  PRODUCTS[below(PRODUCTS.length)],
  ((100 + below(20_000)) / 100).toFixed(2),
  new Date(Date.UTC(2025, 0, 1) + id * 1_500_000 + below(1_500_000)).toISOString(),
]);

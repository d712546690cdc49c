import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { DOGEAR } from '../support/processes.js';
import { useInstances } from '../support/services.js';

const dogear = useInstances('LMDB');

async function load(files, args, input = '', url = dogear.instances[0].url) {
  for (const [name, bytes] of Object.entries(files)) writeFileSync(path.join(dogear.data, name), bytes);
  const options = { cwd: dogear.data, env: { ...process.env, DOGEAR_URL: url } };
  const child = spawn(process.execPath, [DOGEAR, 'load', ...Object.keys(files), ...args], options);
  child.stdin.end(input);
  const [out, error, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { out, error, code };
}

test('files become tables named after them, until one fails', async () => {
  const files = {
    'My Orders (2024).csv.gz': gzipSync('day\n01/02/2024\n'),
    'people.json': '[{"id":1},{"id":2}]',
    'bad.ndjson': `{"id":}\n${'{}\n'.repeat(1e6)}`,
  };
  expect(await load(files, ['--date-order', 'dmy'])).toEqual({
    code: 1,
    out: expect.stringMatching(/table my_orders_2024, 1 row\n.*people.json: table people, 2 rows\n$/s),
    error: expect.stringContaining('bad.ndjson: line 1, column 7'),
  });
  expect(await dogear.rows('TABLE my_orders_2024')).toEqual([['2024-02-01']]);
});

test('files and standard input replace a table together, once, though a reply is lost', async () => {
  await dogear.load('totals', 'n\n0\n').expect(200);
  let replies = 0;
  const proxy = createServer((incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const forwarded = request(dogear.instances[0].url + url, { method, headers }, (reply) => {
      if (++replies === 2) outgoing.destroy();
      else reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers));
    });
    incoming.pipe(forwarded);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const url = `http://127.0.0.1:${(proxy.address() as { port: number }).port}`;
  const result = await load({ 'a.csv': 'n\n1\n' }, ['-', '--table', 'totals', '--mode', 'replace'], '{"n":2}', url);
  expect(result).toMatchObject({ code: 0, error: expect.stringContaining('trying again') });
  expect(await dogear.rows('SELECT n FROM totals ORDER BY n')).toEqual([[1], [2]]);
});

test('a server that has frozen is given up', async () => {
  const frozen = createServer(() => undefined);
  await once(frozen.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void frozen.close());
  const url = `http://127.0.0.1:${(frozen.address() as { port: number }).port}`;
  const result = await load({ 'a.csv': 'n\n1\n' }, ['--retry-for', '0s'], '', url);
  expect(result).toMatchObject({ code: 1, error: expect.stringMatching(/gave up.*gone silent/) });
});

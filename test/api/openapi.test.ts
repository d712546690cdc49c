import { expect, test } from 'vitest';
import { createApp } from '../../api/http/app.js';
import { checkResponse, OPENAPI, OPENAPI_TEXT, resolve } from '../support/openapi.js';
import { useInstances } from '../support/services.js';

const dogear = useInstances('LMDB');

test('the routes and the document agree', () => {
  const routes = createApp(dogear.instances[0].service).router.stack.flatMap((layer) => layer.route ?? []);
  const served = routes.flatMap(({ path, methods }) =>
    [path].flat().flatMap((one) => Object.keys(methods).map((method) => `${method} ${one.replace(/:(\w+)/g, '{$1}')}`)),
  );
  const described = Object.entries(OPENAPI.paths).flatMap(([path, item]) =>
    Object.keys(item).flatMap((key) => (key === 'parameters' ? [] : `${key} ${path}`)),
  );
  expect(served.sort()).toEqual(described.sort());
});

test('every reference leads somewhere', () => {
  const pointers = OPENAPI_TEXT.match(/#\/components\/[^']+/g);
  expect(pointers.filter((pointer) => resolve(pointer).node === undefined)).toEqual([]);
});

test('the document and the probes are served', async () => {
  await dogear.get('/openapi.yaml').expect(({ text }) => expect(text).toBe(OPENAPI_TEXT));
  await dogear.get('/healthz').expect(200, { status: 'ok' });
  await dogear.get('/readyz').expect(200, { status: 'ok' });
});

test('a response that departs from the document is caught', async () => {
  const { req, status, headers, type, text, body } = await dogear.query('SELECT 1');
  const check = (change) => () => checkResponse({ req, status, headers, type, text, body, ...change });
  expect(check({})).not.toThrow();
  expect(check({ status: 201 })).toThrow('not described');
  expect(check({ type: 'text/html' })).toThrow('media type');
  expect(check({ headers: { 'dogear-other': '1' } })).toThrow('dogear-other');
  expect(check({ headers: { link: 'next' } })).toThrow('pattern');
  expect(check({ body: { ...body, extra: 1 } })).toThrow('additional');
});

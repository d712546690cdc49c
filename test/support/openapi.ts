import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { parse } from 'yaml';
import { ROOT } from './programs.js';

export const OPENAPI_TEXT = readFileSync(path.join(ROOT, 'openapi.yaml'), 'utf8');
export const OPENAPI = parse(OPENAPI_TEXT);

const ajv = addFormats(new Ajv2020({ strictSchema: false, allowUnionTypes: true })).addSchema(OPENAPI, 'openapi');

/** Headers that mean something to a client, and so must be described wherever they are sent. */
const MEANINGFUL = /^(dogear-.*|link|location|retry-after)$/;

/** The part of the document at a JSON pointer, and its own pointer once any `$ref` is followed. */
export function resolve(pointer) {
  const keys = pointer.split('/').slice(1);
  const node = keys.reduce((parent, key) => parent?.[key.replaceAll('~1', '/')], OPENAPI);
  return node?.$ref ? resolve(node.$ref) : { node, pointer };
}

function child(pointer, ...keys) {
  return resolve([pointer, ...keys.map((key) => String(key).replaceAll('/', '~1'))].join('/'));
}

function checkValue({ pointer }, value) {
  const validate = ajv.getSchema(`openapi${encodeURI(pointer)}`);
  assert(validate(value), `${pointer}: ${ajv.errorsText(validate.errors)}`);
}

function describedResponse(method, url, status) {
  const [pathname] = url.split('?');
  const matches = (template) => new RegExp(`^${template.replace(/\{\w+\}/g, '[^/]+')}$`).test(pathname);
  const route = Object.keys(OPENAPI.paths).find(matches);
  if (OPENAPI.paths[route]?.[method]) return child('#', 'paths', route, method, 'responses', status);
  assert.equal(status, 404, `${method} ${pathname} is served but not described`);
  return resolve('#/components/responses/NotFound');
}

/** Throws unless openapi.yaml describes the status, headers and body of a supertest response. */
export function checkResponse({ req, status, headers, type, text, body }) {
  const { node, pointer } = describedResponse(req.method.toLowerCase(), req.path, status);
  assert(node, `${pointer} is not described: ${text}`);
  const described = Object.keys(node.headers ?? {});
  for (const name of Object.keys(headers).filter((name) => MEANINGFUL.test(name))) {
    assert(
      described.some((other) => other.toLowerCase() === name),
      `${pointer} lacks the header ${name}`,
    );
  }
  for (const name of described) {
    const header = child(pointer, 'headers', name);
    const value = headers[name.toLowerCase()];
    if (value === undefined) assert(!header.node.required, `the response lacks the header ${name}`);
    else checkValue(child(header.pointer, 'schema'), header.node.schema.type === 'integer' ? Number(value) : value);
  }
  if (!node.content) return assert(!text, `${pointer} has no body`);
  assert(node.content[type], `${pointer} lacks the media type ${type}`);
  checkValue(child(pointer, 'content', type, 'schema'), /[/+]json$/.test(type) ? body : text);
  if (type !== 'application/problem+json') return;
  assert.equal(body.status, status);
  assert.notEqual(body.code, 'internal_error', `${req.method} ${req.path.slice(0, 200)} crashed`);
}

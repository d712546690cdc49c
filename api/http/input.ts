import express, { type Request } from 'express';
import { parse } from 'lossless-json';
import { z } from 'zod';
import type { Parameter } from '../../src/sql/binding.js';
import { DogearError } from '../../src/types/errors.js';
import { checkedJson, jsonParts } from '../../src/types/json-text.js';
import { LIMITS } from '../../src/types/limits.js';
import { LOCAL_CALLER } from './loopback.js';

/** Any Content-Type is read as JSON, so that `curl -d` works as it is. */
export const readBody = express.raw({ type: () => true, limit: LIMITS.requestBytes });

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** A number that a double would change stays as its text. */
function parseJson(source: string | Buffer, what: string): unknown {
  try {
    const text = typeof source === 'string' ? source : utf8.decode(source);
    return parse(text, null, (digits) => (String(Number(digits)) === digits ? Number(digits) : digits));
  } catch (error) {
    throw new DogearError('bad_request', `${what} is not valid JSON: ${(error as Error).message.slice(0, 200)}`);
  }
}

function writtenField(object: Buffer, name: string): string {
  const parts = jsonParts(utf8.decode(object));
  return parts[parts.findLastIndex((part, at) => at % 2 === 0 && JSON.parse(part) === name) + 1];
}

/** The fields of the JSON body, overridden by those of the query string. Null and empty values count as absent. `params` is JSON text. */
export function fieldsOf(request: Request): Record<string, unknown> {
  const bytes = request.body as Buffer | undefined;
  const body = bytes?.length ? parseJson(bytes, 'the request body') : {};
  if (typeof body !== 'object' || body === null || Array.isArray(body)) {
    throw new DogearError('bad_request', 'the request body must be a JSON object');
  }
  const fields = Object.create(null) as Record<string, unknown>;
  const written =
    bytes && Object.hasOwn(body, 'params') && Array.isArray((body as { params: unknown }).params)
      ? { params: writtenField(bytes, 'params') }
      : {};
  for (const source of [body, written, request.query]) {
    for (const [name, value] of Object.entries(source)) if (value !== null && value !== '') fields[name] = value;
  }
  return fields;
}

export function validated<Schema extends z.ZodType>(schema: Schema, fields: unknown): z.infer<Schema> {
  const result = schema.safeParse(fields);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  throw new DogearError('bad_request', `"${path.join('.')}" ${message}`);
}

export function wholeNumber(least: number, greatest: number) {
  const error = `must be a whole number from ${least} to ${greatest}`;
  const fromText = (value: unknown) =>
    typeof value === 'string' && /^\d+(\.0+)?$/.test(value) ? Number(value) : value;
  return z.preprocess(fromText, z.int({ error }).min(least, { error }).max(greatest, { error }));
}

export function oneOf<const Values extends readonly string[]>(values: Values) {
  return z.enum(values, { error: `must be one of ${values.join(', ')}` });
}

export const flag = z.union([z.boolean(), z.stringbool()], { error: 'must be true or false' });

export const text = z.string({ error: ({ input }) => (input === undefined ? 'is required' : 'must be a string') });

/** Each parameter stays the text that was sent, so that it loses no digit and no key. */
function splitParameters(json: string): Parameter[] {
  return jsonParts(checkedJson(json)).map((part) => (part === 'null' ? null : { json: part }));
}

export const statementSchema = z.object({
  sql: text,
  params: z
    .string({ error: 'must be an array' })
    .refine((json) => Array.isArray(parseJson(json, '"params"')), { error: 'must be an array' })
    .transform(splitParameters)
    .default([]),
});

/** The key under which a write's answer is kept. */
export function idempotencyKey(request: Request): string | undefined {
  const key = request.get('Idempotency-Key');
  if (key && key.length > 255)
    throw new DogearError('bad_request', 'the Idempotency-Key is longer than 255 characters');
  return key ? JSON.stringify([LOCAL_CALLER, key]) : undefined;
}

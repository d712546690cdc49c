import type { Request } from 'express';
import { z } from 'zod';
import { type FormatOptions, FORMATS } from '../../src/formats/result-format.js';
import { LIMITS } from '../../src/types/limits.js';
import { flag, oneOf, text, validated, wholeNumber } from './input.js';

const PAGE_FORMATS = [...FORMATS, 'arrow'] as const;

/** How rows are spelled in JSON. */
export const rowOptions = { shape: oneOf(['objects', 'arrays']), bigints: oneOf(['auto', 'string']) };

/** The options that a link to the next page keeps. */
const kept = {
  limit: wholeNumber(1, LIMITS.pageRows),
  shape: rowOptions.shape,
  format: oneOf(PAGE_FORMATS),
  count: flag,
  bigints: rowOptions.bigints,
  wait_ms: wholeNumber(0, LIMITS.waitMs),
  on_deadline: oneOf(['redirect', 'empty']),
};

const KEPT_NAMES = Object.keys(kept) as (keyof typeof kept)[];

const schema = z
  .object({
    ...kept,
    offset: wholeNumber(0, LIMITS.rowPosition - LIMITS.pageRows),
    cursor: text,
    ttl_s: wholeNumber(1, LIMITS.ttlSeconds),
    snapshot: wholeNumber(0, Number.MAX_SAFE_INTEGER),
  })
  .partial();

export interface PageOptions extends Omit<FormatOptions, 'format'> {
  readonly format: (typeof PAGE_FORMATS)[number];
  /** Undefined if the whole result is to be streamed. */
  readonly limit: number | undefined;
  readonly offset?: number;
  readonly count: boolean;
  readonly waitMs: number;
  readonly redirects: boolean;
  readonly cursor?: string;
  readonly ttlMs: number;
  readonly snapshot?: number;
  /** The options to keep, as a query string with its `?`. */
  readonly query: string;
}

export const MEDIA_TYPES = {
  json: 'application/json',
  ndjson: 'application/x-ndjson',
  csv: 'text/csv',
  'csv-raw': 'text/csv',
  arrow: 'application/vnd.apache.arrow.stream',
} as const;

const OFFERED = [MEDIA_TYPES.json, MEDIA_TYPES.ndjson, MEDIA_TYPES.csv, MEDIA_TYPES.arrow];

/** Undefined for JSON, the default. */
function acceptedFormat(request: Request): string | undefined {
  const { accept } = request.headers;
  if (accept === undefined || accept === '*/*' || accept === MEDIA_TYPES.json) return undefined;
  const type = request.accepts(OFFERED);
  if (type === false || type === MEDIA_TYPES.json) return undefined;
  return PAGE_FORMATS.find((format) => MEDIA_TYPES[format] === type);
}

export function pageOptions(request: Request, fields: Record<string, unknown>): PageOptions {
  fields.format ??= acceptedFormat(request);
  const given = validated(schema, fields);
  const { format = 'json', shape = 'objects', bigints = 'auto', count = false, offset, cursor, snapshot } = given;
  // Each value is a number or a fixed word, so none needs escaping.
  const pairs = KEPT_NAMES.flatMap((name) => (given[name] === undefined ? [] : [`${name}=${given[name]}`]));
  return {
    format,
    shape,
    bigints,
    count,
    offset,
    cursor,
    snapshot,
    limit: given.limit ?? (format === 'json' ? 1000 : undefined),
    waitMs: given.wait_ms ?? 25_000,
    redirects: given.on_deadline !== 'empty',
    ttlMs: (given.ttl_s ?? 3600) * 1000,
    query: pairs.length > 0 ? `?${pairs.join('&')}` : '',
  };
}

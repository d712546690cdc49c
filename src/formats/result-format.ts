import { LRUCache } from 'lru-cache';
import type { ResultColumn } from '../plan/logical.js';
import { batchOf } from '../vector/batch.js';
import { columnOf } from '../vector/column.js';
import { ByteSink } from './byte-sink.js';
import { RowEncoder, type RowSyntax } from './row-encoder.js';

export const FORMATS = ['json', 'ndjson', 'csv', 'csv-raw'] as const;

export interface FormatOptions {
  readonly format: (typeof FORMATS)[number];
  readonly shape: 'objects' | 'arrays';
  readonly bigints: 'auto' | 'string';
}

/** How a result is written. In `json` each row ends in a comma, and the caller closes the document. */
export interface ResultFormat {
  /** What comes before the rows: the opening of the JSON document, or a CSV header. */
  readonly opening: string;
  readonly rows: RowEncoder;
}

/** A repeated name becomes `id_2`, `id_3` and so on, passing over names that the result already has. */
export function withUniqueNames(columns: readonly ResultColumn[]): ResultColumn[] {
  const written = new Set(columns.map(({ name }) => name));
  const taken = new Set<string>();
  return columns.map(({ name, type, modifiers }) => {
    let unique = name;
    for (let copy = 2; taken.has(unique) || (unique !== name && written.has(unique)); copy++)
      unique = `${name}_${copy}`;
    taken.add(unique);
    return { name: unique, type, ...(modifiers && { modifiers }) };
  });
}

function csvSyntax(values: 'csv' | 'csv-raw', width: number): RowSyntax {
  return {
    values,
    bigintsAsStrings: false,
    punctuation: [...Array.from({ length: width }, (_, at) => (at > 0 ? ',' : '')), '\n'],
  };
}

function csvHeader(names: readonly string[], syntax: RowSyntax): string {
  const sink = new ByteSink();
  const cells = names.map((name) => columnOf('text', [name]));
  new RowEncoder(
    names.map(() => 'text'),
    syntax,
  ).write(batchOf(cells, 1), sink, Infinity);
  const header = sink.contents().toString();
  sink.release();
  return header;
}

/** Of a row in JSON that is followed by `end`. */
export function jsonPunctuation(
  columns: readonly ResultColumn[],
  shape: FormatOptions['shape'],
  end: string,
): string[] {
  const [open, close] = shape === 'objects' ? '{}' : '[]';
  const before = columns.map(
    ({ name }, at) => (at > 0 ? ',' : open) + (shape === 'objects' ? `${JSON.stringify(name)}:` : ''),
  );
  return [...before, (columns.length > 0 ? '' : open) + close + end];
}

function createFormat(columns: readonly ResultColumn[], { format, shape, bigints }: FormatOptions): ResultFormat {
  const names = columns.map(({ name }) => name);
  const types = columns.map(({ type }) => type);
  if (format === 'csv' || format === 'csv-raw') {
    const syntax = csvSyntax(format, columns.length);
    return { opening: csvHeader(names, syntax), rows: new RowEncoder(types, syntax) };
  }
  const punctuation = jsonPunctuation(columns, shape, format === 'json' ? ',' : '\n');
  return {
    opening: format === 'json' ? `{"columns":${JSON.stringify(columns, ['name', 'type'])},"data":[` : '',
    rows: new RowEncoder(types, { values: 'json', bigintsAsStrings: bigints === 'string', punctuation }),
  };
}

const formats = new LRUCache<string, ResultFormat>({ max: 500 });
const descriptions = new WeakMap<readonly ResultColumn[], string>();

export function resultFormat(columns: readonly ResultColumn[], options: FormatOptions): ResultFormat {
  let description = descriptions.get(columns);
  if (!description) descriptions.set(columns, (description = JSON.stringify(columns)));
  const key = `${options.format} ${options.shape} ${options.bigints} ${description}`;
  let format = formats.get(key);
  if (!format) formats.set(key, (format = createFormat(columns, options)));
  return format;
}

import { randomUUID } from 'node:crypto';
import { type TypeName, TYPES } from '../../types/sql-type.js';
import { type Batch, batchBytes, batchOf, gatherBatch } from '../../vector/batch.js';
import { decodeBatch, encodeBatch } from '../../vector/batch-codec.js';
import { intColumn, rowNumbers, valueAt } from '../../vector/column.js';
import { compareKeys, hasNullAt, type Keys } from '../../vector/compare-keys.js';
import { type BlobStore, checkedRange, readChecked } from '../blob-store.js';
import { all, type Cache, type Eventually, whenReady } from '../cache.js';
import { damaged } from '../records.js';
import { readColumn } from '../segment-reader.js';
import type { Segment, TableDefinition } from '../table.js';
import type { Index, KeyFile, KeyText } from './definition.js';
import { comparedType, type IndexedTable, indexedTypes, keyOrder, keysOfRows, toKeys } from './keys.js';

export interface Stores {
  readonly blobs: BlobStore;
  readonly cache: Cache;
}

/** A segment's keys in the order of an index, those of deleted rows too. A key's place in that order is its rank. */
export interface SortedKeys {
  readonly keys: Keys;
  /** For each rank, the row's position in the segment. */
  readonly rows: Int32Array;
}

/** So few keys are sorted faster than a file is read. */
const TINY_ROWS = 256;

const GREATEST_CHARACTER = '\u{10FFFF}';

/** The start of a long text, up to a character that is less than the greatest. */
const START_OF_LONG_TEXT = /^.{128}\u{10FFFF}*(?=[^\u{10FFFF}])/su;

function boundAt(index: Index, types: readonly TypeName[], keys: Keys, row: number, isLast: boolean): KeyText {
  return keys.map((column, at) => {
    const value = valueAt(column, row);
    if (typeof value !== 'string') return value === null ? null : TYPES[comparedType(types[at])].format(value);
    const start = START_OF_LONG_TEXT.exec(value)?.[0];
    if (start === undefined) return value;
    return isLast === index.keys[at].descending ? start : start + GREATEST_CHARACTER;
  });
}

/** Undefined unless the keys are in order. */
function surveyOrder(index: Index, { columns, length }: Batch): Pick<KeyFile, 'repeats'> | undefined {
  let repeats = false;
  for (let row = 1; row < length; row++) {
    const order = compareKeys(index.keys, columns, row - 1, columns, row);
    if (order > 0) return undefined;
    repeats ||= order === 0 && !hasNullAt(columns, row);
  }
  return repeats ? { repeats } : {};
}

function needsConverting(table: IndexedTable, index: Index): boolean {
  return index.keys.some(({ column }) => TYPES[table.columns[column].type.name].key);
}

async function writeKeyFile(blobs: BlobStore, table: IndexedTable, index: Index, keys: Batch): Promise<KeyFile> {
  const asStored = surveyOrder(index, keys);
  const rows = asStored ? rowNumbers(keys.length) : keyOrder(index, keys);
  const sorted = asStored ? keys : gatherBatch(keys, rows);
  const types = indexedTypes(table, index);
  const file: KeyFile = {
    first: boundAt(index, types, sorted.columns, 0, false),
    last: boundAt(index, types, sorted.columns, keys.length - 1, true),
    ...(asStored ? { ...asStored, inOrder: true } : surveyOrder(index, sorted)),
  };
  if (keys.length <= TINY_ROWS || (asStored && !needsConverting(table, index))) return file;
  const bytes = encodeBatch(batchOf([...sorted.columns, intColumn(rows)], keys.length));
  const key = `segments/${randomUUID()}.keys`;
  await blobs.put(key, bytes);
  return { ...file, key, range: checkedRange(bytes, 0, bytes.length) };
}

/** A segment that was just written from `rows`, with a key file for each index. */
export async function withKeyFiles(
  blobs: BlobStore,
  table: TableDefinition,
  segment: Segment,
  rows: Batch,
): Promise<Segment> {
  const keyFiles: Record<string, KeyFile> = {};
  for (const index of table.indexes)
    keyFiles[index.id] = await writeKeyFile(blobs, table, index, keysOfRows(table, index, rows));
  return table.indexes.length > 0 ? { ...segment, keyFiles } : segment;
}

function readIndexed({ blobs, cache }: Stores, index: Index, segment: Segment, keep: boolean): Eventually<Batch> {
  const columns = all(index.keys.map(({ column }) => readColumn(blobs, cache, segment, column, keep)));
  return whenReady(columns, (loaded) => batchOf(loaded, segment.rows));
}

/** Writes the key file of a segment that is older than the index. */
export async function buildKeyFile(stores: Stores, table: IndexedTable, index: Index, segment: Segment) {
  const values = await readIndexed(stores, index, segment, false);
  return writeKeyFile(stores.blobs, table, index, toKeys(table, index, values));
}

export function keyFileOf({ keyFiles, id }: Segment, index: Index): KeyFile {
  const file = keyFiles?.[index.id];
  if (!file) throw new Error(`segment ${id} has no key file for the index ${index.name}`);
  return file;
}

export function readKeys(
  stores: Stores,
  table: IndexedTable,
  index: Index,
  segment: Segment,
  keep = true,
): Eventually<SortedKeys> {
  const { key, range, inOrder } = keyFileOf(segment, index);
  if (inOrder && !needsConverting(table, index)) {
    const values = readIndexed(stores, index, segment, keep);
    return whenReady(values, ({ columns }) => ({ keys: columns, rows: rowNumbers(segment.rows) }));
  }
  const load = async () => {
    if (key === undefined || !range) {
      const keys = toKeys(table, index, await readIndexed(stores, index, segment, keep));
      const rows = keyOrder(index, keys);
      return { value: { keys: gatherBatch(keys, rows).columns, rows }, bytes: batchBytes(keys) + rows.byteLength };
    }
    const parts = await readChecked((wanted) => stores.blobs.get(key, wanted), [range]);
    if (!parts) throw damaged(key);
    const file = decodeBatch(parts[0]);
    const rows = file.columns[index.keys.length].values as Int32Array;
    return { value: { keys: file.columns.slice(0, -1), rows }, bytes: batchBytes(file) };
  };
  return stores.cache.obtain(key ?? `${segment.id}/${index.id}`, load, keep);
}

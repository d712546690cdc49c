import { createHash, randomUUID } from 'node:crypto';
import { convertCells } from '../formats/convert-cells.js';
import {
  fileError,
  type FileReader,
  type IncomingFile,
  type ReadOptions,
  valueError,
} from '../formats/incoming-file.js';
import { requireTable } from '../storage/snapshot.js';
import { definitionOf, type TableColumn } from '../storage/table.js';
import { quoted } from '../types/errors.js';
import { batchOf } from '../vector/batch.js';
import type { Committed } from './committer.js';
import { checkKeepsViews, checkNotView } from './definitions.js';
import { checkName, type Draft } from './draft.js';
import { STAGING_FOLDER, type WriteEnvironment } from './environment.js';
import { FILE_READERS, type LoadFormat } from './file-readers.js';
import { PendingChanges } from './pending-changes.js';
import { StagedFile } from './staged-file.js';
import { notNullViolation } from './write-rows.js';

export interface LoadRequest extends ReadOptions {
  readonly format: LoadFormat;
  readonly key?: readonly string[];
  readonly types?: readonly (readonly [column: string, type: string])[];
  readonly table: string;
  /** `replace` keeps the table's columns. `recreate` takes them from the file, and records the file as its source. */
  readonly mode: 'append' | 'replace' | 'upsert' | 'recreate';
  readonly bytes: AsyncIterable<Uint8Array>;
  readonly idempotencyKey?: string;
}

export interface LoadResult {
  readonly rows: number;
  readonly columns: readonly TableColumn[];
  readonly notes?: readonly string[];
}

/** For each column of the table, its place in the file. Names match exactly, or else whatever their case. */
function matchColumns(columns: readonly TableColumn[], file: IncomingFile): number[] {
  const names = file.columns.map(({ name }) => name);
  const places = columns.map(({ name }) =>
    names.includes(name) ? names.indexOf(name) : names.findIndex((other) => other.toLowerCase() === name.toLowerCase()),
  );
  const extra = names.findIndex((_, at) => !places.includes(at));
  if (extra >= 0) throw fileError(`the table has no column ${quoted(names[extra])}`, file.placeOfName?.(extra));
  const missing = columns.find((_, at) => places[at] < 0 || places.indexOf(places[at]) !== at);
  if (missing)
    throw fileError(`the header lacks the table's column ${quoted(missing.name)}`, file.placeOfName?.(names.length));
  return places;
}

async function insertFile(pending: PendingChanges, file: IncomingFile): Promise<void> {
  const { name: table, columns } = pending.table;
  const places = matchColumns(columns, file);
  for await (const rows of file.rows(file.columns.map((_, at) => columns[places.indexOf(at)].type))) {
    const ordered = columns.map(({ name, notNull }, at) => {
      const column = rows.batch.columns[places[at]];
      const firstNull = notNull ? (column.nulls?.indexOf(1) ?? -1) : -1;
      if (firstNull < 0) return column;
      throw valueError(notNullViolation(table, name), rows.placeOf(firstNull, places[at]), name);
    });
    await pending.insert(batchOf(ordered, rows.batch.length));
  }
}

function csvReader(segmentRows: number): FileReader {
  return async ({ blobs, bytes, folder }) => {
    const file = new StagedFile(blobs, segmentRows, folder);
    await file.read(bytes);
    return {
      columns: file.names.map((name, at) => ({ name, type: { name: file.inferences[at].type } })),
      placeOfName: (column) => ({ line: file.headerLine, column: column + 1 }),
      async *rows(types) {
        for await (const { cells, lines } of file.pieces()) {
          const placeOf = (row: number, column: number) => ({ line: lines[row], column: column + 1 });
          const columns = types.map((type, at) =>
            convertCells(cells[at], type, (error, row) => {
              throw valueError(error, placeOf(row, at), file.names[at]);
            }),
          );
          yield { batch: batchOf(columns, lines.length), placeOf };
        }
      },
    };
  };
}

/** Loads a file as one commit, in bounded memory. A table that does not exist is created from the file. */
export async function load(environment: WriteEnvironment, request: LoadRequest): Promise<Committed<LoadResult>> {
  const { table: name, format, mode, idempotencyKey: key } = request;
  const { blobs, catalog } = environment.runtime;
  checkName(name);
  const { views } = await catalog.latest();
  const isRetry = key !== undefined && catalog.receipt(key) !== undefined;
  if (!isRetry) checkNotView(name, views.get(name));
  const folder = `${STAGING_FOLDER}/${randomUUID()}`;
  const hash = createHash('sha256');
  async function* hashed() {
    for await (const bytes of request.bytes) {
      hash.update(bytes);
      yield bytes;
    }
  }
  try {
    const read: FileReader =
      format === 'csv' || format === 'tsv' ? csvReader(environment.segmentRows) : FILE_READERS[format];
    const file = await read({ bytes: hashed(), options: request, blobs, folder });
    const sha256 = hash.digest('hex');
    const prepare = async (draft: Draft): Promise<LoadResult> => {
      checkNotView(name, draft.view(name));
      const table = mode === 'recreate' ? undefined : draft.table(name);
      const columns = table?.columns ?? file.columns;
      if (mode === 'recreate') checkKeepsViews(draft, name, columns);
      const pending = new PendingChanges(environment, draft, table ?? draft.create({ name, columns, indexes: [] }));
      if (mode === 'replace') pending.deleteAll();
      await insertFile(pending, file);
      const rows = await pending.apply();
      if (mode === 'recreate') {
        const definition = { ...definitionOf(requireTable(draft.snapshot, name)), source: { sha256 } };
        draft.apply({ kind: 'alter', name, definition });
      }
      return { rows, columns, notes: file.notes };
    };
    const fingerprint = JSON.stringify([name, mode, sha256]);
    return await environment.committer.write(prepare, key === undefined ? undefined : { key, fingerprint });
  } finally {
    // The collector removes what this cannot.
    await blobs.delete(folder).catch(() => undefined);
  }
}

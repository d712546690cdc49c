import { convertCells } from '../formats/convert-cells.js';
import { fileError } from '../formats/csv-reader.js';
import { requireTable } from '../storage/snapshot.js';
import { definitionOf, type TableColumn } from '../storage/table.js';
import { type DogearError, quoted } from '../types/errors.js';
import { batchOf } from '../vector/batch.js';
import type { Committed } from './committer.js';
import { checkKeepsViews, checkNotView } from './definitions.js';
import { checkName, type Draft } from './draft.js';
import type { WriteEnvironment } from './environment.js';
import { PendingChanges } from './pending-changes.js';
import { StagedFile } from './staged-file.js';
import { notNullViolation } from './write-rows.js';

export interface LoadRequest {
  readonly table: string;
  /** `replace` keeps the table's columns. `recreate` takes them from the file, and records the file as its source. */
  readonly mode: 'append' | 'replace' | 'recreate';
  readonly bytes: AsyncIterable<Uint8Array>;
  readonly idempotencyKey?: string;
}

export interface LoadResult {
  readonly rows: number;
  readonly columns: readonly TableColumn[];
}

/** For each column of the table, its place in the file. Names match exactly, or else whatever their case. */
function matchColumns(columns: readonly TableColumn[], { names, headerLine }: StagedFile): number[] {
  const places = columns.map(({ name }) =>
    names.includes(name) ? names.indexOf(name) : names.findIndex((other) => other.toLowerCase() === name.toLowerCase()),
  );
  const extra = names.findIndex((_, at) => !places.includes(at));
  if (extra >= 0) throw fileError(`the table has no column ${quoted(names[extra])}`, headerLine, extra + 1);
  const missing = columns.find((_, at) => places[at] < 0 || places.indexOf(places[at]) !== at);
  if (missing)
    throw fileError(`the header lacks the table's column ${quoted(missing.name)}`, headerLine, names.length + 1);
  return places;
}

async function insertFile(pending: PendingChanges, file: StagedFile): Promise<void> {
  const { name: table, columns } = pending.table;
  const places = matchColumns(columns, file);
  for await (const { cells, lines } of file.pieces()) {
    const converted = columns.map(({ name, type, notNull }, at) => {
      const fail = ({ message, details }: DogearError, row: number): never => {
        throw fileError(`${message} (column ${quoted(name)})`, lines[row], places[at] + 1, details.sqlstate);
      };
      const column = convertCells(cells[places[at]], type, fail);
      const firstNull = notNull ? (column.nulls?.indexOf(1) ?? -1) : -1;
      return firstNull < 0 ? column : fail(notNullViolation(table, name), firstNull);
    });
    await pending.insert(batchOf(converted, lines.length));
  }
}

/** Loads a CSV file as one commit, in bounded memory. A table that does not exist is created from the file. */
export async function loadCsv(environment: WriteEnvironment, request: LoadRequest): Promise<Committed<LoadResult>> {
  const { table: name, mode, idempotencyKey: key } = request;
  const { blobs, catalog } = environment.runtime;
  checkName(name);
  const { tables, views } = await catalog.latest();
  const isRetry = key !== undefined && catalog.receipt(key) !== undefined;
  if (!isRetry) checkNotView(name, views.get(name));
  const file = new StagedFile(blobs, environment.segmentRows, (header) => {
    const table = tables.get(name);
    if (table && mode !== 'recreate' && !isRetry) matchColumns(table.columns, header);
  });
  try {
    await file.read(request.bytes);
    const prepare = async (draft: Draft): Promise<LoadResult> => {
      checkNotView(name, draft.view(name));
      const table = mode === 'recreate' ? undefined : draft.table(name);
      const columns =
        table?.columns ?? file.names.map((column, at) => ({ name: column, type: { name: file.inferences[at].type } }));
      if (mode === 'recreate') checkKeepsViews(draft, name, columns);
      const pending = new PendingChanges(environment, draft, table ?? draft.create({ name, columns, indexes: [] }));
      if (mode === 'replace') pending.deleteAll();
      await insertFile(pending, file);
      const rows = await pending.apply();
      if (mode === 'recreate') {
        const definition = { ...definitionOf(requireTable(draft.snapshot, name)), source: { sha256: file.sha256 } };
        draft.apply({ kind: 'alter', name, definition });
      }
      return { rows, columns };
    };
    const fingerprint = JSON.stringify([name, mode, file.sha256]);
    return await environment.committer.write(prepare, key === undefined ? undefined : { key, fingerprint });
  } finally {
    // The collector removes what this cannot.
    await file.discard().catch(() => undefined);
  }
}

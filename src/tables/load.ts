import { createHash } from 'node:crypto';
import { gunzipped } from '../formats/gunzip.js';
import { fileError, type Heading, type ReadOptions } from '../formats/incoming-file.js';
import { requireTable } from '../storage/snapshot.js';
import { definitionOf, type TableColumn, type TableDefinition } from '../storage/table.js';
import { DogearError, quoted } from '../types/errors.js';
import type { Committed } from './committer.js';
import { newPartId } from './definitions/keys.js';
import { kindOf, wrongKind } from './definitions/names.js';
import { checkNotView } from './definitions/views.js';
import { checkName, Draft } from './draft.js';
import type { WriteEnvironment } from './environment.js';
import { FILE_READERS, type LoadFormat } from './file-readers.js';
import { type Layout, layoutOf } from './loading/layout.js';
import { notesOf } from './loading/notes.js';
import { PieceWriter } from './loading/piece-writer.js';
import { checkCanRecreate, withEarlierIndexes } from './loading/recreate.js';
import { checkAgrees, designTable, primaryKeyOf, type TableWishes } from './loading/target-table.js';
import { PendingChanges } from './pending-changes.js';
import { checkNotFollowed } from './sync/guard.js';

export interface LoadRequest extends TableWishes, ReadOptions {
  readonly format: LoadFormat;
  /** `replace` keeps the table's definition. `recreate` takes the columns from the file, and records the file as its source. */
  readonly mode: 'append' | 'replace' | 'upsert' | 'recreate';
  readonly bytes: AsyncIterable<Uint8Array>;
  readonly idempotencyKey?: string;
}

export interface LoadResult {
  readonly rows: number;
  readonly columns: readonly TableColumn[];
  /** What was passed over, or read in a way that the user should know of. */
  readonly notes: readonly string[];
}

/** The table that the rows go into, unless one is to be made. Refuses what can be refused without the file. */
function existingTable(draft: Draft, request: LoadRequest): TableDefinition | undefined {
  const { table: name, mode } = request;
  checkNotView(name, draft.view(name));
  checkNotFollowed(draft.snapshot.tables.get(name));
  const table = mode === 'recreate' ? undefined : draft.table(name);
  if (table) checkAgrees(table, request);
  else if ((kindOf(draft, name) ?? 'table') !== 'table') throw wrongKind(name, 'table');
  if (mode === 'upsert' && !(table ? primaryKeyOf(table) : request.key)) {
    const hint = table ? 'ALTER TABLE ... ADD PRIMARY KEY gives it one.' : 'Name its columns with key=.';
    throw new DogearError('bad_request', `an upsert needs a primary key, and table ${quoted(name)} has none`, { hint });
  }
  return table && definitionOf(table);
}

function layoutFor(table: TableDefinition, file: Heading, { format, mode }: LoadRequest): Layout {
  // A header that lacks a column is a mistake more often than a JSON file in which no row has some key.
  const isStrict = ['csv', 'csv-raw', 'tsv'].includes(format) && mode !== 'upsert';
  // JSON with no rows has no keys at all.
  return layoutOf(table, file, ({ notNull }) => file.columns.length === 0 || (!notNull && !isStrict));
}

/** Loads a file as one commit, in bounded memory. A table that does not exist is created from the file. */
export async function load(environment: WriteEnvironment, request: LoadRequest): Promise<Committed<LoadResult>> {
  const { bytes, idempotencyKey: key, ...options } = request;
  const { table: name, mode } = request;
  const { runtime, committer, segmentRows } = environment;
  const { blobs, catalog } = runtime;
  checkName(name);

  // While the file arrives, its rows are written for the table as it is now, or as the file so far would make it.
  const rehearsal = new Draft(blobs, await catalog.latest());
  const isRetry = key !== undefined && (await catalog.findReceipt(key)) !== undefined;
  const present = isRetry ? undefined : existingTable(rehearsal, request);
  const keyId = newPartId();
  const designFor = (draft: Draft, file: Heading) =>
    withEarlierIndexes(draft, designTable(draft, request, file, keyId));
  const writer = new PieceWriter(environment, (heading) => {
    if (isRetry) return undefined;
    return layoutFor(present ?? { ...designFor(rehearsal, heading).design, id: '' }, heading, request);
  });

  const hash = createHash('sha256');
  async function* hashed() {
    for await (const more of bytes) {
      if (key !== undefined || mode === 'recreate') hash.update(more);
      yield more;
    }
  }
  try {
    const { folder, window, run, survey } = writer;
    const upload = { bytes: gunzipped(hashed()), options, blobs, folder, segmentRows, window, run, survey };
    const file = await FILE_READERS[request.format](upload);
    const sha256 = hash.digest('hex');

    const prepare = async (draft: Draft): Promise<LoadResult> => {
      const existing = existingTable(draft, request);
      const notes: string[] = [];
      if (!existing) {
        if (file.columns.length === 0) throw fileError('the file has no columns, so no table can be made from it');
        const { design, dropped } = designFor(draft, file);
        if (mode === 'recreate') checkCanRecreate(draft, design);
        draft.create(design);
        notes.push(...dropped.map((index) => `index ${quoted(index)} was dropped: the file no longer has its columns`));
      }
      const table = requireTable(draft.snapshot, name);
      const layout = layoutFor(definitionOf(table), file, request);
      const pending = new PendingChanges(environment, draft, table);
      if (mode === 'replace') pending.deleteAll();
      if (mode === 'upsert') pending.upsert(layout.sources.flatMap((source, at) => (source < 0 ? [] : at)));
      await writer.insert(draft, pending, file.pieces, layout);
      const rows = await pending.apply();
      if (mode === 'recreate') {
        const definition = {
          ...definitionOf(requireTable(draft.snapshot, name)),
          source: { sha256, options: JSON.stringify(options) },
        };
        draft.apply({ kind: 'alter', name, definition });
      }
      return { rows, columns: table.columns, notes: [...notes, ...notesOf(file, layout, request, !existing)] };
    };
    const fingerprint = createHash('sha256')
      .update(JSON.stringify([options, sha256]))
      .digest('hex');
    return await committer.write(prepare, key === undefined ? undefined : { key, fingerprint });
  } finally {
    await writer.discard();
  }
}

import type { BlobStore } from '../blob-store.js';
import { encodeRecord, ignoreDamage, readRecord } from '../records.js';
import { EMPTY_SNAPSHOT, type Snapshot } from '../snapshot.js';
import type { Sync } from '../sync.js';
import type { Table } from '../table.js';
import type { View } from '../view.js';
import { type Collection, NO_COLLECTION, numbered } from './commit.js';

/** The outcome of all commits up to the snapshot's number. */
export interface LogState {
  readonly snapshot: Snapshot;
  readonly collection: Collection;
}

export const START_OF_LOG: LogState = { snapshot: EMPTY_SNAPSHOT, collection: NO_COLLECTION };

interface Summary {
  readonly tables: readonly Table[];
  readonly views: readonly View[];
  readonly syncs?: readonly Sync[];
  readonly collection: Collection;
}

/**
 * Most summaries only save reading the log. A base stands for commits that are no longer there, so it is kept twice: in
 * both of these folders.
 */
export const SUMMARY_FOLDERS = ['summaries', 'bases'] as const;
export type SummaryFolder = (typeof SUMMARY_FOLDERS)[number];

export const SUMMARY_INTERVAL = 100;

/** For each so many column chunks in the tables, summaries are one more interval apart, up to `LONGEST_STRIDE`. */
const CHUNKS_PER_INTERVAL = 4096;
const LONGEST_STRIDE = 16;

/** Ascending. */
export async function listSummaries(blobs: BlobStore, folder: SummaryFolder): Promise<number[]> {
  const names = (await blobs.list(folder)).flatMap(({ key }) => /\/(\d+)\.json$/.exec(key)?.[1] ?? []);
  return names.map(Number).sort((a, b) => a - b);
}

/** Undefined if it is missing or damaged. */
export async function readSummary(blobs: BlobStore, folder: SummaryFolder, number: number) {
  const summary = await readRecord<Summary>(blobs, numbered(folder, number)).catch(ignoreDamage);
  if (!summary) return undefined;
  const tables = new Map(summary.tables.map((table) => [table.name, table]));
  const views = new Map(summary.views.map((view) => [view.name, view]));
  const syncs = summary.syncs && new Map(summary.syncs.map((sync) => [sync.name, sync]));
  return { snapshot: { number, tables, views, syncs }, collection: summary.collection } satisfies LogState;
}

export function writeSummary(blobs: BlobStore, folder: SummaryFolder, { snapshot, collection }: LogState) {
  const { tables, views, syncs } = snapshot;
  const summary: Summary = {
    tables: [...tables.values()],
    views: [...views.values()],
    syncs: syncs && [...syncs.values()],
    collection,
  };
  return blobs.put(numbered(folder, snapshot.number), encodeRecord(summary));
}

/** The newest that can be read, among those after `after` and up to `upTo`. */
export async function newestSummary(blobs: BlobStore, after: number, upTo = Infinity): Promise<LogState | undefined> {
  const listed = await Promise.all(
    SUMMARY_FOLDERS.map(async (folder) => (await listSummaries(blobs, folder)).map((number) => ({ folder, number }))),
  );
  const candidates = listed.flat().filter(({ number }) => number > after && number <= upTo);
  for (const { folder, number } of candidates.sort((a, b) => b.number - a.number)) {
    const state = await readSummary(blobs, folder, number);
    if (state) return state;
  }
  return undefined;
}

/** For a state whose number is a multiple of the interval. A large catalog is summarized less often. */
export async function summarize(blobs: BlobStore, state: LogState): Promise<void> {
  const ordinal = state.snapshot.number / SUMMARY_INTERVAL;
  const lowestBit = ordinal & -ordinal;
  let chunks = 0;
  for (const { segments, columns } of state.snapshot.tables.values()) chunks += segments.length * columns.length;
  if (lowestBit < Math.min(chunks / CHUNKS_PER_INTERVAL, LONGEST_STRIDE)) return;
  await writeSummary(blobs, 'summaries', state);
  // Each summary replaces the last whose ordinal has as many trailing zero bits, so older ones thin out.
  const replaced = (ordinal - 2 * lowestBit) * SUMMARY_INTERVAL;
  if (replaced > state.collection.horizon) await blobs.delete(numbered('summaries', replaced));
}

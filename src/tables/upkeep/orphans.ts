import { Turn } from '../../operators/step.js';
import type { BlobStore } from '../../storage/blob-store.js';
import type { Catalog } from '../../storage/catalog.js';
import { filesAddedBy, slotKey } from '../../storage/log/commit.js';
import { listSummaries } from '../../storage/log/summaries.js';
import { damaged } from '../../storage/records.js';
import { filesIn } from './trimmer.js';

/** The list is part of a commit, and of the summaries that follow it. */
const MOST_CONDEMNED = 2000;

/** Old files that no base has, and that no commit after `horizon` and up to `latest` names. */
export async function findOrphans(blobs: BlobStore, catalog: Catalog, horizon: number, latest: number, ageMs: number) {
  const old = (await blobs.list('segments')).filter(({ modified }) => modified <= Date.now() - ageMs);
  const unnamed = new Set(old.map(({ key }) => key));
  for (const number of [latest, horizon, ...(await listSummaries(blobs, 'bases'))]) {
    if (unnamed.size > 0) for (const file of filesIn(await catalog.at(number))) unnamed.delete(file);
  }
  const orphans: string[] = [];
  const turn = new Turn();
  for (const file of unnamed) {
    if (turn.isOver) await turn.pass();
    if ((await catalog.index.find(file, latest)).length === 0 && orphans.push(file) === MOST_CONDEMNED) break;
  }
  return orphans;
}

/** The files that the commits after one snapshot and up to another have added. */
export async function namedSince(catalog: Catalog, after: number, upTo: number): Promise<Set<string>> {
  const files = new Set<string>();
  for (let number = after + 1; number <= upTo; number++) {
    const changes = await catalog.changesOf(number);
    if (!changes) throw damaged(slotKey(number));
    for (const file of filesAddedBy(changes)) files.add(file);
  }
  return files;
}

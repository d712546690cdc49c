import type { ThreadResources } from '../runtime/task.js';
import type { Answer } from '../runtime/threads.js';
import type { AlterChange } from '../storage/changes.js';
import type { Index, KeyFile } from '../storage/indexes/definition.js';
import { buildKeyFile } from '../storage/indexes/key-files.js';
import type { IndexedTable } from '../storage/indexes/keys.js';
import type { Segment, Table } from '../storage/table.js';
import type { Draft } from './draft.js';
import { givenUp, type WriteEnvironment } from './environment.js';

export interface KeyFileMessage {
  readonly kind: 'key-file';
  readonly table: IndexedTable;
  readonly index: Index;
  readonly segment: Segment;
}

/** Fewer rows than this are indexed faster than they are sent to another thread. */
const LIGHT_ROWS = 2048;

export async function answerKeyFile(
  { table, index, segment }: KeyFileMessage,
  resources: ThreadResources,
): Promise<Answer<KeyFile>> {
  return { value: await buildKeyFile(resources, table, index, segment) };
}

/** Writes a new index's key file for each segment of the table, and returns the patches of an `alter` change. */
export async function buildKeyFiles(
  { runtime, mustStop }: WriteEnvironment,
  draft: Draft,
  { columns, segments }: Table,
  index: Index,
): Promise<NonNullable<AlterChange['segments']>> {
  const { scheduler } = runtime;
  const patches: Record<string, Pick<Segment, 'keyFiles'>> = {};
  const waiting = segments.toReversed();
  const work = async () => {
    for (let segment; (segment = waiting.pop());) {
      if (mustStop?.()) throw givenUp();
      const message: KeyFileMessage = { kind: 'key-file', table: { columns }, index, segment };
      const { value } = await (scheduler && segment.rows > LIGHT_ROWS
        ? scheduler.run<KeyFile>(message, 'query')
        : answerKeyFile(message, runtime));
      patches[segment.id] = { keyFiles: { [index.id]: value } };
      // The segment's own file is not the draft's to discard.
      draft.own([{ ...segment, ...patches[segment.id], inline: '' }]);
    }
  };
  await Promise.all(Array.from({ length: scheduler?.window ?? 1 }, work)).finally(() => waiting.splice(0));
  return patches;
}

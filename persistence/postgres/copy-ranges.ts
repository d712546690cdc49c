import { inOrder } from '../../src/formats/in-order.js';
import type { Segment } from '../../src/storage/table.js';
import type { CopiedTable } from '../../src/tables/sync/ledger.js';
import type { TableFacts } from './catalog.js';
import { ownRows } from './selection.js';
import { detailsOf, type Mark, type Session } from './session.js';
import type { SourceSnapshot } from './source-snapshot.js';

/** A staged table with its source as the snapshot has it. */
export interface Copying {
  readonly staged: CopiedTable;
  readonly table: TableFacts;
}

interface Range {
  readonly staged: CopiedTable;
  /** What follows FROM. */
  readonly from: string;
  readonly blocks: number;
  /** Absent for a table's last range. */
  readonly next?: Mark;
}

export const START: Mark = { part: 0, block: 0 };

/** Views, and partitions that may be read only through their table, are read in one piece. */
export function hasRanges({ parts }: TableFacts): boolean {
  return parts.length > 0 && parts.every(({ isReadable }) => isReadable);
}

function blockRange(name: string, start: number, end?: number): string {
  return `ONLY ${name} WHERE ctid >= '(${start},0)'${end === undefined ? '' : ` AND ctid < '(${end},0)'`}`;
}

/** What follows FROM, up to the end of a condition, for each stretch of the table that lies before the mark. */
export function copiedRanges({ parts }: TableFacts, { part, block }: Mark): string[] {
  return parts.slice(0, part + 1).map(({ name }, at) => blockRange(name, 0, at < part ? undefined : block));
}

async function rangesOf(snapshot: SourceSnapshot, { staged, table }: Copying, mark: Mark, width: number) {
  if (!hasRanges(table)) return [{ staged, from: ownRows(table), blocks: 1 }];
  const sizes = await snapshot.connection.rows<{ blocks: number }>(
    `SELECT (pg_relation_size(oid) / current_setting('block_size')::int)::float8 AS blocks FROM unnest($1::oid[]) oid`,
    [table.parts.map(({ oid }) => oid)],
  );
  const ranges: Range[] = [];
  for (let { part, block } = mark; part < table.parts.length;) {
    const left = Math.max(1, sizes[part].blocks - block);
    const end = left > width ? block + width : undefined;
    const from = blockRange(table.parts[part].name, block, end);
    [part, block] = end === undefined ? [part + 1, 0] : [part, end];
    ranges.push({
      staged,
      from,
      blocks: Math.min(left, width),
      next: part < table.parts.length ? { part, block } : undefined,
    });
  }
  return ranges;
}

/** Copies what the staged tables lack. Each commit has some ranges, and the marks from which to go on. */
export async function copyRanges(
  session: Session,
  snapshot: SourceSnapshot,
  tables: readonly Copying[],
): Promise<void> {
  const { ledger, tuning, observer } = session;
  const marks = new Map(Object.entries(detailsOf(session).unfinished ?? {}));
  const ranges: Range[] = [];
  for (const copying of tables) {
    const mark = marks.get(copying.staged.name);
    if (mark) ranges.push(...(await rangesOf(snapshot, copying, mark, tuning.rangeBlocks)));
  }
  const allBlocks = ranges.reduce((sum, { blocks }) => sum + blocks, 0);
  let [blocks, rows] = [0, 0];
  const report = (moreRows: number) => observer.progress?.(blocks / allBlocks, (rows += moreRows));
  const copy = async (range: Range) => ({ range, added: await snapshot.copy(range.staged, range.from, report) });

  const copied: { name: string; added: Segment[] }[] = [];
  let committedAt = performance.now();
  for await (const { range, added } of inOrder(ranges, tuning.streams, copy)) {
    const { name } = range.staged;
    copied.push({ name, added });
    if (range.next) marks.set(name, range.next);
    else marks.delete(name);
    blocks += range.blocks;
    if (marks.size > 0 && performance.now() - committedAt < tuning.intervalMs) continue;
    await ledger.commit((draft) => {
      for (const change of copied) if (change.added.length > 0) draft.apply({ kind: 'rows', ...change });
      return { details: { ...detailsOf(session), unfinished: Object.fromEntries(marks) } };
    });
    [copied.length, committedAt] = [0, performance.now()];
    report(0);
  }
}

import { type AlterChange, alterTable, type Change, changeRows } from '../storage/changes.js';
import { isSameRecord, rowCount, type Table, type TableDefinition } from '../storage/table.js';
import { type SegmentDifference, segmentDifference } from '../storage/table-difference.js';
import { quoted } from '../types/errors.js';

/** What one commit did to one table. */
export interface TableChange extends SegmentDifference {
  readonly number: number;
  /** As the commit left it. */
  readonly table: Table;
  /** How many rows came or went, before they are consolidated. */
  readonly rows: number;
  /** Why the table's feeds cannot go on. They get nothing of this commit. */
  readonly ending?: string;
}

function keepsColumns(table: Table, { definition, columns }: AlterChange): boolean {
  const layout = (of: TableDefinition) => of.columns.map(({ name, type }) => [name, type.name, type.modifiers ?? []]);
  return !columns && isSameRecord(layout(table), layout(definition));
}

/** Each run of real changes is compared from end to end, so that rows which are only rearranged are never read. */
export function tableChange(before: Table, changes: readonly Change[], number: number): TableChange {
  const ended = (cause: string) => ({
    number,
    table: before,
    added: [],
    removed: [],
    rows: 0,
    ending: `${cause} in snapshot ${number}`,
  });
  const runs: SegmentDifference[] = [];
  let [start, table] = [before, before];
  const endRun = () => table !== start && runs.push(segmentDifference(start.segments, table.segments));
  for (const change of changes) {
    if (!('name' in change) || change.name !== table.name || change.kind === 'count') continue;
    if (change.kind === 'drop') return ended(`${quoted(table.name)} was dropped`);
    if (change.kind === 'alter') {
      if (!keepsColumns(table, change)) return ended(`the columns of ${quoted(table.name)} changed`);
      table = alterTable(table, change);
    } else if (change.rearranges) {
      endRun();
      start = table = changeRows(table, change);
    } else {
      table = changeRows(table, change);
    }
  }
  endRun();
  const [added, removed] = [runs.flatMap((run) => run.added), runs.flatMap((run) => run.removed)];
  return { number, table, added, removed, rows: rowCount({ segments: added }) + rowCount({ segments: removed }) };
}

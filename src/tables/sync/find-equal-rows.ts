import { livePositions } from '../../storage/delete-vector.js';
import { ROW_IDS_PER_SEGMENT } from '../../storage/row-ids.js';
import { readRows } from '../../storage/segment-reader.js';
import type { Table } from '../../storage/table.js';
import type { Batch } from '../../vector/batch.js';
import { hashRows } from '../../vector/hash.js';
import { takeTurn, type WriteEnvironment } from '../environment.js';
import { printedAt } from './printed-rows.js';

/** The ids of one live row for each of the sought ones, as far as there are any. It reads the table, newest rows first. */
export async function findEqualRows(environment: WriteEnvironment, table: Table, sought: Batch): Promise<Float64Array> {
  const { columns, segments } = table;
  const positions = [...columns.keys()];
  const textOf = (batch: Batch, row: number) =>
    JSON.stringify(positions.map((column) => printedAt(columns, batch, column, row)));
  const wanted = new Map<string, number>();
  for (let row = 0; row < sought.length; row++) {
    const text = textOf(sought, row);
    wanted.set(text, (wanted.get(text) ?? 0) + 1);
  }
  const hashes = sought.columns.map((column) => new Set(hashRows([column], sought.length)));

  const rowIds: number[] = [];
  for (let place = segments.length - 1; place >= 0 && rowIds.length < sought.length; place--) {
    await takeTurn(environment);
    const segment = segments[place];
    let rows = livePositions(segment);
    for (const column of positions.toSorted((a, b) => segment.columns[b].distinct - segment.columns[a].distinct)) {
      if (rows.length === 0) break;
      const found = hashRows((await readRows(environment.runtime, segment, [column], rows)).columns, rows.length);
      rows = rows.filter((_, at) => hashes[column].has(found[at]));
    }
    if (rows.length === 0) continue;
    const candidates = await readRows(environment.runtime, segment, positions, rows);
    rows.forEach((row, at) => {
      const text = textOf(candidates, at);
      const count = wanted.get(text);
      if (!count) return;
      wanted.set(text, count - 1);
      rowIds.push(place * ROW_IDS_PER_SEGMENT + row);
    });
  }
  return Float64Array.from(rowIds);
}

import { fileError, type FileRows, type Heading, valueError } from '../../formats/incoming-file.js';
import type { TableColumn, TableDefinition } from '../../storage/table.js';
import { quoted } from '../../types/errors.js';
import { looseName } from '../../types/loose-name.js';
import type { SqlType } from '../../types/sql-type.js';
import { type Batch, batchOf } from '../../vector/batch.js';
import type { Column } from '../../vector/column.js';
import { notNullViolation } from '../write-rows.js';

/** How a file's rows become a table's. It is plain data. */
export interface Layout {
  readonly table: TableDefinition;
  /** For each column of the table, its place in the file, or -1. */
  readonly sources: readonly number[];
}

/** For each of `names`, the place of its column, or -1. The closest spellings are paired first. */
export function matchNames(names: readonly string[], columns: readonly TableColumn[], written = names): number[] {
  const places = names.map(() => -1);
  const pair = (spellings: readonly string[], keyOf: (name: string) => string) => {
    const keys = columns.map(({ name }, at) => (places.includes(at) ? undefined : keyOf(name)));
    spellings.forEach((name, at) => {
      const found = places[at] < 0 ? keys.indexOf(keyOf(name)) : -1;
      if (found < 0 || keys.includes(keys[found], found + 1)) return;
      places[at] = found;
      keys[found] = undefined;
    });
  };
  pair(written, String);
  pair(names, String);
  pair(written, (name) => name.toLowerCase());
  pair(names, looseName);
  return places;
}

export function hasDefault(column: TableColumn): boolean {
  return column.default !== undefined || column.counter !== undefined;
}

/** Each column of the file must be the table's. `mayLack` says which of the table's can be NULL for want of a default. */
export function layoutOf(table: TableDefinition, file: Heading, mayLack: (column: TableColumn) => boolean): Layout {
  const names = file.columns.map(({ name }) => name);
  const targets = matchNames(names, table.columns, file.writtenNames);
  const extra = targets.indexOf(-1);
  if (extra >= 0) {
    const message = `the table has no column ${quoted((file.writtenNames ?? names)[extra])}`;
    throw fileError(message, file.placeOfName?.(extra), { hint: 'ALTER TABLE ... ADD COLUMN adds one.' });
  }
  const sources = table.columns.map((_, at) => targets.indexOf(at));
  const missing = table.columns.find((column, at) => sources[at] < 0 && !hasDefault(column) && !mayLack(column));
  if (missing) {
    const message = `the file lacks the table's column ${quoted(missing.name)}, which has no default`;
    throw fileError(message, file.placeOfName?.(names.length));
  }
  return { table, sources };
}

/** Whether the rows can be made whole without the draft, in which defaults are computed. */
export function needsNoDefaults({ table, sources }: Layout): boolean {
  return table.columns.every((column, at) => sources[at] >= 0 || !hasDefault(column));
}

/** The type for each column of the file. */
export function fileTypes({ table, sources }: Layout): SqlType[] {
  const types: SqlType[] = [];
  sources.forEach((source, at) => source >= 0 && (types[source] = table.columns[at].type));
  return types;
}

/** Refuses a NULL where the table allows none, while its place in the file is known. */
export function checkedBatch({ table, sources }: Layout, rows: FileRows): Batch {
  table.columns.forEach(({ name, notNull }, at) => {
    const row = notNull && sources[at] >= 0 ? (rows.batch.columns[sources[at]].nulls?.indexOf(1) ?? -1) : -1;
    if (row >= 0) throw valueError(notNullViolation(table.name, name), rows.placeOf(row, sources[at]), name);
  });
  return rows.batch;
}

/** The file's columns in the table's order, with `fill` giving those that it lacks. */
export function arranged({ sources }: Layout, rows: Batch, fill: (column: number, rows: number) => Column): Batch {
  const columns = sources.map((source, at) => (source < 0 ? fill(at, rows.length) : rows.columns[source]));
  return batchOf(columns, rows.length);
}

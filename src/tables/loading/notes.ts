import type { IncomingFile } from '../../formats/incoming-file.js';
import type { TableColumn } from '../../storage/table.js';
import { quoted } from '../../types/errors.js';
import type { SqlType } from '../../types/sql-type.js';
import { fileTypes, hasDefault, type Layout } from './layout.js';
import { chosenTypes, type TableWishes } from './target-table.js';

/** PostgreSQL reads a time as a date, and a time with a zone as one without, and says nothing. */
function lossNotes({ name, type: { name: found } }: TableColumn, { name: wanted }: SqlType): string[] {
  const note = (loss: string) => [`column ${quoted(name)} is a ${wanted}, so the file's ${loss} were dropped`];
  if (wanted === 'date' && found.startsWith('timestamp')) return note('times of day');
  return wanted === 'timestamp' && found === 'timestamptz' ? note('time zones') : [];
}

/** What a user should know of how a file became a table's rows. */
export function notesOf(file: IncomingFile, layout: Layout, wishes: TableWishes, isNew: boolean): string[] {
  const chosen = isNew ? chosenTypes(wishes, file.columns) : undefined;
  const lacking = layout.table.columns.filter((_, at) => layout.sources[at] < 0);
  return [
    ...(file.notes ?? []),
    ...fileTypes(layout).flatMap((type, at) => [
      ...(file.notesOn?.(at, type, chosen?.has(at) ?? true) ?? []),
      ...lossNotes(file.columns[at], type),
    ]),
    ...lacking.map(
      (column) =>
        `the file lacks column ${quoted(column.name)}, so new rows have ${hasDefault(column) ? 'its default' : 'NULL'}`,
    ),
  ];
}

import { isSameRecord } from '../../src/storage/table.js';
import type { Printed } from '../../src/tables/sync/printed-rows.js';
import { splitArray } from '../../src/types/array.js';
import { quoted } from '../../src/types/errors.js';
import { type PartFacts, remembered, type SourceColumn, type SourceTable, type TableFacts } from './catalog.js';
import type { Connection } from './connection.js';
import { RECOPY, Refusal } from './failures.js';

// The log carries no DDL, so the catalog is compared with what it was.

export interface Addition {
  readonly column: SourceColumn;
  /** What the rows that are older than the column have in it. */
  readonly fill: Printed;
}

/** A table as it is now, which its copy can follow. */
export interface Drift {
  readonly table: SourceTable;
  /** Its last columns, which the copy lacks. */
  readonly additions: readonly Addition[];
}

export function cannotFollow({ name }: SourceTable, cause: string, kind = Refusal): Refusal {
  return new kind(`cannot follow ${name}: ${cause}`, RECOPY);
}

function columnFault(column: SourceColumn, now: TableFacts): string | undefined {
  const found = now.columns.find(({ number }) => number === column.number);
  const what = `column ${quoted(column.name)}`;
  if (!found) return `${what} was dropped`;
  if (found.name !== column.name) return `${what} was renamed to ${quoted(found.name)}`;
  if (found.typeOid !== column.typeOid || found.modifier !== column.modifier)
    return `the type of ${what} was changed to ${found.typeName}`;
  const variants = new Set(found.variants);
  return column.variants?.some((each) => !variants.has(each)) ? `the type of ${what} was altered` : undefined;
}

function partFault(known: SourceTable, now: TableFacts): string | undefined {
  for (const part of known.parts) {
    const found = now.parts.find(({ oid }) => oid === part.oid);
    if (found?.link !== part.link) return `its partition ${part.name} was dropped or detached`;
    if (found.file === part.file) continue;
    const added = now.columns.at(known.columns.length);
    if (added) return `column ${quoted(added.name)} was added and the rows were rewritten, as a volatile default does`;
    const retyped = known.columns.find((_, at) => found.stamps[at] !== part.stamps[at]);
    if (retyped) return `column ${quoted(retyped.name)} was altered and the rows were rewritten`;
  }
  const unlogged = now.parts.find(({ isLogged }) => !isLogged);
  return unlogged && `${unlogged.name} is unlogged or foreign`;
}

function faultOf(known: SourceTable, now: TableFacts): string | undefined {
  if (now.membership !== known.membership) return 'the publication was changed or dropped';
  const fault = known.columns.map((column) => columnFault(column, now)).find(Boolean);
  if (fault) return fault;
  const revealed = now.columns.find(
    (column, at) => column.number <= known.lastNumber && known.columns.at(at)?.number !== column.number,
  );
  if (revealed) return `column ${quoted(revealed.name)} is no longer generated`;
  // The log names columns only by name, so it could pass off the values of a dropped one as those of a later one.
  const newer = [...now.columns, ...now.leftOut].filter(({ number }) => number > known.lastNumber);
  if (now.columns.length > known.columns.length && newer.length < now.lastNumber - known.lastNumber)
    return 'a column was added and dropped again';
  if (known.primaryKey && !isSameRecord(now.primaryKey, known.primaryKey)) return 'its primary key was changed';
  if (known.identity && !isSameRecord(now.identity, known.identity)) return 'its replica identity was changed';
  return partFault(known, now);
}

/** Rows that it once had, and that were deleted since, come to light when the log deletes them. */
async function isEmpty(connection: Connection, { name, isReadable }: PartFacts): Promise<boolean> {
  return isReadable && (await connection.rows(`SELECT FROM ${name} LIMIT 1`)).length === 0;
}

/** A type with its own delimiter, such as box, leaves its commas unquoted. */
function onlyElement(array: string): Printed {
  const pieces = splitArray(array);
  return pieces.length === 1 ? pieces[0] : array.slice(1, -1);
}

/** Refuses unless the copy can go on being exact. */
export async function driftOf(connection: Connection, known: SourceTable, now: TableFacts | undefined): Promise<Drift> {
  if (!now) throw cannotFollow(known, 'it was dropped');
  const fault = faultOf(known, now);
  if (fault) throw cannotFollow(known, fault);
  const isKnown = (part: PartFacts) => known.parts.some(({ oid }) => oid === part.oid);
  for (const part of now.parts.filter((each) => !isKnown(each) && !each.isNative))
    if (!(await isEmpty(connection, part)))
      throw cannotFollow(known, `${part.name} was attached with rows that the log may lack`);

  const additions = now.columns.slice(known.columns.length).map((column): Addition => {
    const fillOf = (part: PartFacts) => {
      if (part.fills && Object.hasOwn(part.fills, column.name)) return part.fills[column.name];
      // A new partition may be younger than the column.
      return isKnown(part) ? '{NULL}' : [];
    };
    const [fill = '{NULL}', ...others] = new Set(now.parts.flatMap(fillOf));
    if (others.length > 0) throw cannotFollow(known, `its partitions differ in the default of ${quoted(column.name)}`);
    return { column, fill: onlyElement(fill) };
  });
  const columns = now.columns.map((column, at) => ({ ...column, type: (known.columns.at(at) ?? column).type }));
  return { table: remembered({ ...now, columns, primaryKey: known.primaryKey, identity: known.identity }), additions };
}

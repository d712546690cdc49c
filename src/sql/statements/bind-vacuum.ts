import type * as pg from 'libpg-query';
import { requireTable, type Snapshot } from '../../storage/snapshot.js';
import type { Table } from '../../storage/table.js';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import { refuse, required, type Statement } from '../parse.js';
import { relationName, writableName } from '../qualified-names.js';
import { booleanOf } from './explain-options.js';

export interface Vacuum {
  readonly command: 'VACUUM' | 'ANALYZE';
  /** To compact. Statistics are always up to date, so ANALYZE alone has none. */
  readonly tables: readonly Table[];
  readonly isFull: boolean;
}

function tablesNamed(snapshot: Snapshot, { relation, va_cols }: pg.VacuumRelation): Table[] {
  refuse({ 'a list of columns to analyze': va_cols });
  const name = writableName(relationName(required(relation)));
  // PostgreSQL passes over a view.
  return snapshot.views.has(name) ? [] : [requireTable(snapshot, name)];
}

export function bindVacuum(snapshot: Snapshot, { options = [], rels, is_vacuumcmd }: pg.VacuumStmt): Vacuum {
  const command = is_vacuumcmd ? 'VACUUM' : 'ANALYZE';
  let isFull = false;
  for (const option of options.flatMap((node) => ('DefElem' in node ? [node.DefElem] : []))) {
    const name = required(option.defname);
    if (name !== 'full' && name !== 'analyze') throw unsupported(`${command} (${name.toUpperCase()})`);
    if (!is_vacuumcmd) throw sqlError('syntax_error', `unrecognized ANALYZE option ${quoted(name)}`);
    if (name === 'full') isFull = booleanOf(option);
  }
  const named = rels?.flatMap((node) => ('VacuumRelation' in node ? tablesNamed(snapshot, node.VacuumRelation) : []));
  return { command, tables: is_vacuumcmd ? (named ?? [...snapshot.tables.values()]) : [], isFull };
}

/** It makes commits of its own, so it cannot be part of another. */
export function loneVacuum(statements: readonly Statement[]): pg.VacuumStmt | undefined {
  const vacuum = statements.flatMap(({ node }) => ('VacuumStmt' in node ? [node.VacuumStmt] : [])).at(0);
  if (!vacuum || statements.length === 1) return vacuum;
  const hint = 'Send it in a request of its own.';
  throw vacuum.is_vacuumcmd
    ? sqlError('active_sql_transaction', 'VACUUM cannot run inside a transaction block', { hint })
    : unsupported('ANALYZE among other statements', { hint });
}

import type * as pg from 'libpg-query';
import type { Query } from '../../plan/logical.js';
import { quoted, sqlError } from '../../types/errors.js';
import type { Relation } from '../clause.js';
import { namesOf } from '../parse.js';
import { Scope } from '../scope.js';

/** The alias's column names replace the first of `names`. */
export function renamed(names: readonly string[], alias: pg.Alias | undefined): string[] {
  const given = namesOf(alias?.colnames);
  if (given.length <= names.length) return [...given, ...names.slice(given.length)];
  const message = `table ${quoted(alias?.aliasname ?? '')} has ${names.length} columns available but ${given.length} columns specified`;
  throw sqlError('invalid_column_reference', message);
}

/** A query as an item of FROM, known by its alias or else by `name`. */
export function relationOf({ plan, columns }: Query, alias?: pg.Alias, name: string | null = null): Relation {
  const names = columns.map((column) => column.name);
  return { plan, scope: Scope.of(alias?.aliasname ?? name, renamed(names, alias), columns) };
}

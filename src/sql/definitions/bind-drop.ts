import type * as pg from 'libpg-query';
import { unsupported } from '../../types/errors.js';
import { itemsOf, namesOf, required } from '../parse.js';
import { qualifiedName, SCHEMAS, writableName } from '../qualified-names.js';

export interface Drop {
  readonly command: 'DROP TABLE' | 'DROP VIEW' | 'DROP MATERIALIZED VIEW' | 'DROP INDEX';
  readonly names: readonly string[];
  readonly ifExists: boolean;
  readonly cascade: boolean;
}

/** The word for a kind of object in SQL. */
export function objectWord(type: pg.ObjectType | undefined): string {
  return required(type).replace('OBJECT_', '').replace('MATVIEW', 'MATERIALIZED VIEW').replaceAll('_', ' ');
}

export function bindDrop({ objects = [], removeType, missing_ok: ifExists = false, behavior }: pg.DropStmt): Drop {
  const kind = objectWord(removeType);
  if (kind !== 'TABLE' && kind !== 'VIEW' && kind !== 'MATERIALIZED VIEW' && kind !== 'INDEX')
    throw unsupported(`DROP ${kind}`);
  const names = objects
    .map((object) => qualifiedName(namesOf(itemsOf(object))))
    .filter(({ schema }) => !ifExists || schema === undefined || SCHEMAS.includes(schema))
    .map((name) => writableName(name));
  return { command: `DROP ${kind}`, names, ifExists, cascade: behavior === 'DROP_CASCADE' };
}

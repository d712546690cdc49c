import type { RangeVar } from 'libpg-query';
import { DATABASE, SCHEMA } from '../functions/system.js';
import { type Condition, quoted, sqlError, unsupported } from '../types/errors.js';

export const INFORMATION_SCHEMA = 'information_schema';
export const PG_CATALOG = 'pg_catalog';
export const SCHEMAS = [INFORMATION_SCHEMA, PG_CATALOG, SCHEMA];

export interface QualifiedName {
  readonly schema?: string;
  readonly name: string;
}

/** Reads `name`, `schema.name` or `database.schema.name`. As in PostgreSQL, the database can only be this one. */
export function qualifiedName(parts: readonly string[]): QualifiedName {
  if (parts.length === 1) return { name: parts[0] };
  const written = quoted(parts.join('.'));
  if (parts.length > 3) throw sqlError('syntax_error', `the name ${written} has too many parts`);
  if (parts.length === 3 && parts[0] !== DATABASE) throw unsupported(`the cross-database reference ${written}`);
  return { schema: parts.at(-2), name: parts.at(-1) ?? '' };
}

export function relationName({ catalogname, schemaname, relname }: RangeVar): QualifiedName {
  return qualifiedName([catalogname, schemaname, relname].filter((part) => part !== undefined));
}

export function checkSchema(schema: string | undefined, condition: Condition = 'invalid_schema_name'): void {
  if (schema !== undefined && !SCHEMAS.includes(schema))
    throw sqlError(condition, `schema ${quoted(schema)} does not exist`);
}

/** The name of a table or view that a statement makes, changes or drops. All of those are in one schema. */
export function writableName({ schema = SCHEMA, name }: QualifiedName, condition?: Condition): string {
  checkSchema(schema, condition);
  if (schema !== SCHEMA) throw unsupported(`writing to the schema ${schema}`);
  return name;
}

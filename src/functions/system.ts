import { createHash } from 'node:crypto';
import type { FunctionGroup } from './function-group.js';
import type { ScalarFunction } from './scalar-function.js';

export const DATABASE = 'dogear';
export const SCHEMA = 'public';

function constant(name: string, value: string, summary: string): ScalarFunction {
  return { name, args: [], returns: 'text', summary, body: () => value };
}

export const UUID_FROM = 'uuid from';

/** A version-4 UUID for each pair of random numbers. The secret keeps one from telling anything of the next. */
function uuidFrom(secret: string, first: number, second: number): string {
  const bytes = createHash('sha256').update(secret).update(Float64Array.of(first, second)).digest();
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString('hex', 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

export const SYSTEM: FunctionGroup = {
  title: 'System',
  scalars: [
    constant('current_database', DATABASE, 'The name of the one database, `dogear`. Also `current_catalog`.'),
    constant('current_schema', SCHEMA, 'The schema of all tables, `public`. The parentheses may be left out.'),
    // Tools choose their dialect by the start of this text.
    constant('version', 'PostgreSQL 18.0 (Dogear)', 'The release of PostgreSQL whose SQL Dogear follows.'),
    { name: UUID_FROM, args: ['text', 'double precision', 'double precision'], returns: 'uuid', body: uuidFrom },
  ],
};

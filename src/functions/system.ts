import type { FunctionGroup } from './function-group.js';
import type { ScalarFunction } from './scalar-function.js';

export const DATABASE = 'dogear';
export const SCHEMA = 'public';

function constant(name: string, value: string, summary: string): ScalarFunction {
  return { name, args: [], returns: 'text', summary, body: () => value };
}

export const SYSTEM: FunctionGroup = {
  title: 'System',
  scalars: [
    constant('current_database', DATABASE, 'The name of the one database, `dogear`. Also `current_catalog`.'),
    constant('current_schema', SCHEMA, 'The schema of all tables, `public`. The parentheses may be left out.'),
    // Tools choose their dialect by the start of this text.
    constant('version', 'PostgreSQL 18.0 (Dogear)', 'The release of PostgreSQL whose SQL Dogear follows.'),
  ],
};

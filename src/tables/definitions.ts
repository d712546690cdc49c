import type { Definition } from '../sql/statements/bind-definition.js';
import { createIndex } from './definitions/create-index.js';
import { createTable } from './definitions/create-table.js';
import { drop } from './definitions/drop.js';
import { createView } from './definitions/views.js';
import type { Draft } from './draft.js';
import type { WriteEnvironment } from './environment.js';

export { checkKeepsViews, checkNotView } from './definitions/views.js';

/** Returns the number of rows written. */
export async function runDefinition(
  environment: WriteEnvironment,
  draft: Draft,
  definition: Definition,
): Promise<number> {
  switch (definition.command) {
    case 'CREATE TABLE':
    case 'CREATE TABLE AS':
      return createTable(environment, draft, definition);
    case 'CREATE VIEW':
      createView(draft, definition.view, definition.orReplace);
      return 0;
    case 'CREATE INDEX':
      await createIndex(environment, draft, definition);
      return 0;
    case 'DROP TABLE':
    case 'DROP VIEW':
    case 'DROP INDEX':
      drop(draft, definition);
      return 0;
  }
}

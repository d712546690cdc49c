import type { Definition } from '../sql/statements/bind-definition.js';
import { alterSequence } from './definitions/alter-counters.js';
import { alterTable } from './definitions/alter-table.js';
import { cluster } from './definitions/cluster.js';
import { createIndex } from './definitions/create-index.js';
import { createTable } from './definitions/create-table.js';
import { drop } from './definitions/drop.js';
import { rename } from './definitions/rename.js';
import { createView } from './definitions/views.js';
import type { Draft } from './draft.js';
import type { WriteEnvironment } from './environment.js';
import { dropTables } from './partitions/drop-partitions.js';
import { runPartitionStatement } from './partitions/partition-statements.js';
import { createMaterializedView, refresh } from './views/define-view.js';

/** Returns the number of rows written. */
export async function runDefinition(
  environment: WriteEnvironment,
  draft: Draft,
  definition: Definition,
): Promise<number> {
  if ('owner' in definition) {
    await runPartitionStatement(environment, draft, definition);
    return 0;
  }
  if ('to' in definition) {
    rename(draft, definition);
    return 0;
  }
  switch (definition.command) {
    case 'CREATE TABLE':
    case 'CREATE TABLE AS':
      return createTable(environment, draft, definition);
    case 'CREATE VIEW':
      createView(draft, definition.view, definition.orReplace);
      break;
    case 'CREATE MATERIALIZED VIEW':
      return createMaterializedView(environment, draft, definition);
    case 'REFRESH MATERIALIZED VIEW':
      refresh(draft, definition);
      break;
    case 'CREATE INDEX':
      await createIndex(environment, draft, definition);
      break;
    case 'ALTER TABLE':
      await alterTable(environment, draft, definition);
      break;
    case 'ALTER SEQUENCE':
      alterSequence(draft, definition);
      break;
    case 'CLUSTER':
      await cluster(environment, draft, definition);
      break;
    case 'DROP TABLE':
      await dropTables(environment, draft, definition);
      break;
    case 'DROP VIEW':
    case 'DROP MATERIALIZED VIEW':
    case 'DROP INDEX':
      drop(draft, definition);
  }
  return 0;
}

import type { Action, ActionOf, AlterTable } from '../../sql/definitions/bind-alter.js';
import { defaultText } from '../../sql/definitions/stored-expressions.js';
import { requireTable } from '../../storage/snapshot.js';
import { definitionOf, type TableColumn, type TableDefinition } from '../../storage/table.js';
import { quoted, sqlError } from '../../types/errors.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { addColumn, type Altering, dropColumn, edited, setTypes } from './alter-columns.js';
import { withIdentity } from './alter-counters.js';
import { clusteredOn } from './cluster.js';
import { withColumnChanged, withConstraints } from './elements.js';
import { releaseKeys, withClustering, withoutIndexes } from './keys.js';
import { checkNotFollowedKey, columnPosition, exists, hasConstraint, noSuchConstraint } from './names.js';
import { redefine, tableToChange } from './redefine.js';

/** An action that leaves the stored columns as they are. */
type Redefinition = Exclude<Action, { kind: 'add column' | 'drop column' | 'set type' }>;

/** An identity column's default and NOT NULL belong to its identity. */
function plainColumn(table: TableDefinition, name: string): TableColumn {
  const column = table.columns[columnPosition(table, name)];
  if (!column.counter?.identity) return column;
  throw sqlError('syntax_error', `column ${quoted(name)} of relation ${quoted(table.name)} is an identity column`, {
    hint: 'Use ALTER COLUMN ... DROP IDENTITY first.',
  });
}

function withoutNotNull(table: TableDefinition, name: string): TableDefinition {
  const position = table.columns.indexOf(plainColumn(table, name));
  const key = table.indexes.find(({ constraint }) => constraint === 'primary key');
  if (key?.keys.some(({ column }) => column === position))
    throw sqlError('invalid_table_definition', `column ${quoted(name)} is in a primary key`);
  return withColumnChanged(table, name, { notNull: undefined });
}

function withoutConstraint(
  draft: Draft,
  table: TableDefinition,
  { name, ifExists, cascade }: ActionOf<'drop constraint'>,
) {
  checkNotFollowedKey(table, name);
  if (!hasConstraint(table, name) && !ifExists) throw noSuchConstraint(table, name);
  const keys = table.indexes.filter((index) => index.constraint && index.name === name);
  releaseKeys(draft, table, keys, cascade);
  const checks = table.checks?.filter((check) => check.name !== name);
  return { ...withoutIndexes(table, (index) => keys.includes(index)), checks };
}

function redefined({ draft, binding }: Altering, table: TableDefinition, action: Redefinition): TableDefinition {
  switch (action.kind) {
    case 'drop constraint':
      return withoutConstraint(draft, table, action);
    case 'add constraints':
      return withConstraints(draft, table, action.constraints);
    case 'drop not null':
      return withoutNotNull(table, action.column);
    case 'set default':
    case 'drop default': {
      const column = plainColumn(table, action.column);
      const sql = action.kind === 'set default' ? defaultText(binding, column, action.value) : undefined;
      return withColumnChanged(table, column.name, { default: sql, counter: undefined });
    }
    case 'add identity':
    case 'set identity':
    case 'drop identity':
      return withIdentity(draft, table, action);
    case 'cluster on':
      return action.index === undefined
        ? { ...table, clusteredBy: undefined }
        : clusteredOn(draft, table, action.index);
    case 'cluster by':
      return withClustering(draft, table, action.keys);
  }
}

/** As in PostgreSQL, drops come first, then changes of type, new columns, constraints and the rest. */
export async function alterTable(environment: WriteEnvironment, draft: Draft, statement: AlterTable): Promise<void> {
  const { name, actions, binding } = statement;
  if (!exists(draft, name, statement.ifExists)) return;
  tableToChange(draft, name);
  const altering = { environment, draft, binding, start: draft.snapshot };
  const table = () => definitionOf(requireTable(draft.snapshot, name));
  const ofKind = <Kind extends Action['kind']>(...kinds: Kind[]) =>
    actions.filter((action): action is ActionOf<Kind> => kinds.includes(action.kind as Kind));
  const apply = (action: Redefinition) => redefine(environment, draft, edited(redefined(altering, table(), action)));

  for (const action of ofKind('drop column', 'drop constraint', 'drop default', 'drop not null', 'drop identity')) {
    if (action.kind === 'drop column') dropColumn(altering, table(), action);
    else await apply(action);
  }
  if (ofKind('set type').length > 0) await setTypes(altering, name, ofKind('set type'));
  const ofNewColumns: Redefinition[] = [];
  for (const {
    columns: [column],
    constraints,
    ifNotExists,
  } of ofKind('add column')) {
    if (ifNotExists && table().columns.some((each) => each.name === column.name)) continue;
    await addColumn(altering, table(), column);
    if (constraints.length > 0) ofNewColumns.push({ kind: 'add constraints', constraints });
  }
  const rest = [
    ofKind('add constraints'),
    ofKind('set default', 'add identity'),
    ofKind('set identity', 'cluster on', 'cluster by'),
  ];
  for (const action of [...ofNewColumns, ...rest.flat()]) await apply(action);
}

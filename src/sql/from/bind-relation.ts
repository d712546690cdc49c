import type * as pg from 'libpg-query';
import { SCHEMA } from '../../functions/system.js';
import { newId } from '../../plan/attribute.js';
import type { Query } from '../../plan/logical.js';
import { requireTable } from '../../storage/snapshot.js';
import type { Table } from '../../storage/table.js';
import type { View } from '../../storage/view.js';
import { unsupported } from '../../types/errors.js';
import type { Relation, Surroundings } from '../clause.js';
import { informationView } from '../information-schema/views.js';
import { parseSql, selectOf } from '../parse.js';
import { checkSchema, INFORMATION_SCHEMA, PG_CATALOG, relationName } from '../qualified-names.js';
import { Scope } from '../scope.js';
import { relationOf } from './relations.js';

interface Source extends Query {
  /** Whether some of its columns are hidden. */
  readonly isNarrowed?: boolean;
}

export function scanOf(table: Table): Query {
  const columns = table.columns.map(({ name, type }) => ({
    id: newId(),
    name,
    type: type.name,
    modifiers: type.modifiers,
  }));
  return { plan: { kind: 'scan', table, columns }, columns };
}

/** A view's query sees nothing of the one that reads it. */
function expandView({ binding, bindSelect }: Surroundings, view: View): Query {
  const { plan, columns } = binding.withinView(view, () => {
    const [statement] = parseSql(view.sql);
    const query = selectOf('ViewStmt' in statement ? statement.ViewStmt.query : undefined);
    return bindSelect({ binding, bindSelect, namedQuery: () => undefined }, query);
  });
  return { plan, columns: columns.map((column, at) => ({ ...column, name: view.columns[at].name })) };
}

function storedRelation(surroundings: Surroundings, name: string): Source {
  const { binding } = surroundings;
  const view = binding.snapshot.views.get(name);
  const { plan, columns } = view ? expandView(surroundings, view) : scanOf(requireTable(binding.snapshot, name));
  const visible = binding.noteRead(name, columns.length);
  return { plan, columns: columns.slice(0, visible), isNarrowed: visible < columns.length };
}

/** A name in FROM: that of a WITH query, a table, a view or a catalog. */
export function bindRelation(surroundings: Surroundings, node: pg.RangeVar): Relation {
  const { binding, namedQuery } = surroundings;
  const { schema: written, name } = relationName(node);
  const named = written === undefined ? namedQuery(name) : undefined;
  if (named) return relationOf(named, node.alias, name);

  checkSchema(written, 'undefined_table');
  const { tables, views } = binding.snapshot;
  const schema = written ?? (name.startsWith('pg_') && !tables.has(name) && !views.has(name) ? PG_CATALOG : SCHEMA);
  const isInformation = schema === INFORMATION_SCHEMA;
  binding.reads.catalog ||= isInformation;
  const catalog = isInformation ? informationView(name, binding.snapshot) : undefined;
  if (schema !== SCHEMA && !catalog) {
    throw unsupported(`the catalog ${schema}.${name}`, {
      hint: 'information_schema has tables, columns, views and schemata.',
    });
  }
  const query: Source = catalog ?? storedRelation(surroundings, name);
  const { plan, scope } = relationOf(query, node.alias, name);
  const facts = { schema: node.alias ? undefined : schema, isOfNarrowedRow: query.isNarrowed };
  const columns = scope.columns.map((column) => ({ ...column, ...facts }));
  return { plan, scope: new Scope(columns, scope.tables) };
}

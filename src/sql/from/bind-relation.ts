import type * as pg from 'libpg-query';
import { SCHEMA } from '../../functions/system.js';
import { newId } from '../../plan/attribute.js';
import type { Query } from '../../plan/logical.js';
import { findTable, requireTable } from '../../storage/snapshot.js';
import type { Table } from '../../storage/table.js';
import type { View, ViewSource } from '../../storage/view.js';
import { unsupported } from '../../types/errors.js';
import type { Relation, Surroundings } from '../clause.js';
import { CATALOG_NAMES, catalogView } from '../information-schema/views.js';
import { parseSql, required, selectOf } from '../parse.js';
import { refusingOnly } from '../partitions/only.js';
import { checkSchema, PG_CATALOG, relationName } from '../qualified-names.js';
import { Scope } from '../scope.js';
import { relationOf } from './relations.js';

export function scanOf(table: Table): Query {
  const columns = table.columns.map(({ name, type }) => ({
    id: newId(),
    name,
    type: type.name,
    modifiers: type.modifiers,
  }));
  return { plan: { kind: 'scan', table, columns }, columns };
}

function queryIn(statement: pg.Node): pg.Node | undefined {
  if ('ExplainStmt' in statement) return queryIn(required(statement.ExplainStmt.query));
  if ('CreateTableAsStmt' in statement) return statement.CreateTableAsStmt.query;
  return 'ViewStmt' in statement ? statement.ViewStmt.query : undefined;
}

/** A view's query sees nothing of the one that reads it. */
export function expandView({ binding, bindSelect }: Surroundings, view: View): Query {
  const { plan, columns } = binding.withinView(view, () => {
    const query = selectOf(queryIn(parseSql(view.sql)[0]));
    return bindSelect({ binding, bindSelect, namedQuery: () => undefined }, query);
  });
  return { plan, columns: columns.map((column, at) => ({ ...column, name: view.columns[at].name })) };
}

function storedRelation(surroundings: Surroundings, node: pg.RangeVar, name: string): Query {
  const { binding } = surroundings;
  const view = binding.snapshot.views.get(name);
  const table = view && !view.materialized ? undefined : refusingOnly(node, requireTable(binding.snapshot, name));
  const query = table ? scanOf(table) : expandView(surroundings, required(view));
  if (table) binding.noteFileNames(table);
  binding.noteRead({ name, table, columns: query.columns });
  return query;
}

/** The columns as they were when a view was made. A dropped one, which the view does not read, only keeps its place. */
function asKnownTo(source: ViewSource, { plan, columns }: Query): Query {
  let position = 0;
  return {
    plan,
    columns: source.columns.map(({ name, dropped }) =>
      dropped ? { id: newId(), name, type: 'text' } : { ...columns[position++], name },
    ),
  };
}

/** A name in FROM: that of a WITH query, a table, a view or a catalog. */
export function bindRelation(surroundings: Surroundings, node: pg.RangeVar): Relation {
  const { binding, namedQuery } = surroundings;
  const { schema: written, name } = relationName(node);
  const named = written === undefined ? namedQuery(name) : undefined;
  if (named) return relationOf(named, node.alias, name);

  checkSchema(written, 'undefined_table');
  const { snapshot } = binding;
  const source = (written ?? SCHEMA) === SCHEMA ? binding.viewSource(name) : undefined;
  const isStored = source !== undefined || findTable(snapshot, name) !== undefined || snapshot.views.has(name);
  const schema = written ?? (name.startsWith('pg_') && !isStored ? PG_CATALOG : SCHEMA);
  const catalog = catalogView(schema, name, binding.snapshot);
  binding.reads.catalog ||= catalog !== undefined;
  if (schema !== SCHEMA && !catalog) {
    throw unsupported(`the catalog ${schema}.${name}`, {
      hint: `The catalogs are ${CATALOG_NAMES.join(', ')}.`,
    });
  }
  const query = catalog ?? storedRelation(surroundings, node, source?.name ?? name);
  const { plan, scope } = relationOf(source ? asKnownTo(source, query) : query, node.alias, name);
  const facts = { schema: node.alias ? undefined : schema, row: (source ? relationOf(query).scope : scope).columns };
  const columns = scope.columns.map((column) => ({ ...column, ...facts }));
  return { plan, scope: new Scope(columns, scope.tables) };
}

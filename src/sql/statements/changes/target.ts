import type * as pg from 'libpg-query';
import type { Expression } from '../../../expressions/expression.js';
import { SCHEMA } from '../../../functions/system.js';
import { reference } from '../../../plan/attribute.js';
import type { Logical } from '../../../plan/logical.js';
import { withRowIds } from '../../../storage/row-ids.js';
import { requireTable } from '../../../storage/snapshot.js';
import type { Table } from '../../../storage/table.js';
import { quoted, sqlError } from '../../../types/errors.js';
import type { Binding } from '../../binding.js';
import type { Relation, Surroundings } from '../../clause.js';
import { scanOf } from '../../from/bind-relation.js';
import { refuse } from '../../parse.js';
import { refusingOnly } from '../../partitions/only.js';
import { relationName, writableName } from '../../qualified-names.js';
import { Scope } from '../../scope.js';
import { outermost } from '../../select/bind-select.js';
import { withModifiers } from '../../typing/modifiers.js';
import { bindWith } from '../../with/bind-with.js';

export interface StoredRows {
  readonly plan: Logical;
  readonly row: readonly Expression[];
  readonly rowId: Expression;
}

/** The table that a statement changes, and a scan of its rows. */
export interface Target extends Relation, StoredRows {
  readonly table: Table;
  /** Its name in the statement. */
  readonly name: string;
}

export function scanRows(table: Table): StoredRows {
  const { plan, columns } = scanOf(withRowIds(table));
  const values = columns.map(reference);
  return { plan, row: values.slice(0, -1), rowId: values[table.columns.length] };
}

/** A row of the table, known by `name`. */
export function rowScope(table: Table, name: string, row: readonly Expression[], qualifiedOnly = false): Scope {
  const columns = table.columns.map((column, at) => ({
    table: name,
    schema: name === table.name ? SCHEMA : undefined,
    name: column.name,
    expression: withModifiers(row[at], column.type.modifiers),
    qualifiedOnly,
  }));
  return new Scope(columns, [name]);
}

export function bindTarget(binding: Binding, relation: pg.RangeVar): Target {
  const table = binding.nested(relation.location, () => {
    const name = writableName(relationName(relation), 'undefined_table');
    if (binding.snapshot.views.get(name)?.materialized)
      throw sqlError('wrong_object_type', `cannot change materialized view ${quoted(name)}`);
    refuse({ 'changing the rows of a view': binding.snapshot.views.has(name) });
    return refusingOnly(relation, requireTable(binding.snapshot, name));
  });
  binding.noteFileNames(table);
  const stored = scanRows(table);
  const name = relation.alias?.aliasname ?? table.name;
  return { table, name, ...stored, scope: rowScope(table, name, stored.row) };
}

export function surroundingsOf(binding: Binding, { withClause }: { withClause?: pg.WithClause }): Surroundings {
  return withClause ? bindWith(outermost(binding), withClause) : outermost(binding);
}

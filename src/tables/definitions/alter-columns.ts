import { columnRef, type Expression, isVolatile } from '../../expressions/expression.js';
import { evaluate, evaluateConstant } from '../../expressions/kernel.js';
import { withoutRow } from '../../expressions/row-error.js';
import type { Binding } from '../../sql/binding.js';
import type { ActionOf } from '../../sql/definitions/bind-alter.js';
import type { NewColumn } from '../../sql/definitions/bind-column-definition.js';
import { bindCheck, bindDefault, bindUsing, columnsOfCheck } from '../../sql/definitions/stored-expressions.js';
import { canCoerce, coerceAndFit } from '../../sql/typing/coercion.js';
import { partitionColumns, remapPartitioning } from '../../storage/partitions/layout.js';
import { constantChunk } from '../../storage/segment-writer.js';
import { requireTable, type Snapshot } from '../../storage/snapshot.js';
import { definitionOf, type TableDefinition } from '../../storage/table.js';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import { meantName } from '../../types/loose-name.js';
import { describeType } from '../../types/sql-type.js';
import { defaultValues } from '../default-values.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { counterOfType } from './alter-counters.js';
import { dropViewsOf, namesOfRows, sourceColumn, updateSources, viewsNeeding } from './dependents.js';
import { withColumnChanged, withColumns } from './elements.js';
import { checkIndexable, releaseKeys, withoutIndexes } from './keys.js';
import { columnPosition } from './names.js';
import { type Derivation, rewriteTable } from './rewrite-table.js';

/** Each segment's entry in the catalog repeats a constant, so a longer one is stored as other values are. */
export const CONSTANT_LENGTH = 256;

/** What the actions of one ALTER TABLE share. */
export interface Altering {
  readonly environment: WriteEnvironment;
  readonly draft: Draft;
  readonly binding: Binding;
  /** As the statement found it. */
  readonly start: Snapshot;
}

/** A table that is no longer as its file made it must not be replaced from a newer file. */
export function edited(table: TableDefinition): TableDefinition {
  return { ...table, source: table.source && { ...table.source, edited: true } };
}

function copying(position: number): Derivation {
  return (rows) => rows.columns[position];
}

function checkNotPartitionKey({ name, columns, partitioning }: TableDefinition, position: number, verb: string): void {
  if (!partitioning || !partitionColumns(partitioning).includes(position)) return;
  const message = `cannot ${verb} column ${quoted(columns[position].name)} because it is part of the partition key of relation ${quoted(name)}`;
  throw sqlError('invalid_table_definition', message);
}

/** A constant default touches no rows. */
export async function addColumn(
  { environment, draft, binding }: Altering,
  table: TableDefinition,
  added: NewColumn,
): Promise<void> {
  const definition = edited(withColumns(draft, table, [added]));
  const column = definition.columns[table.columns.length];
  const value = bindDefault(binding, column);
  const chunk =
    column.counter || isVolatile(value) ? undefined : constantChunk(column.type.name, evaluateConstant(value));
  if (chunk && (chunk.constant?.text?.length ?? 0) <= CONSTANT_LENGTH)
    return draft.apply({ kind: 'alter', name: table.name, definition, columns: [...table.columns.keys(), chunk] });
  const next = defaultValues(draft, table, column, binding);
  const derivations = table.columns.map((_, at) => copying(at));
  await rewriteTable(environment, draft, draft.snapshot, definition, [...derivations, (rows) => next(rows.length)]);
}

/** Its indexes and checks go with it. */
export function dropColumn(
  { draft }: Altering,
  table: TableDefinition,
  { name: written, ifExists, cascade }: ActionOf<'drop column'>,
): void {
  const name = meantName(written, table.columns);
  if (ifExists && !table.columns.some((column) => column.name === name)) return;
  const position = columnPosition(table, name);
  checkNotPartitionKey(table, position, 'drop');
  const what = `column ${quoted(name)} of table ${quoted(table.name)}`;
  dropViewsOf(
    draft,
    what,
    viewsNeeding(draft, table, (source) => sourceColumn(source, position)?.used),
    cascade,
  );
  if (table.columns.length === 1) throw unsupported('a table with no columns');
  const lost = table.indexes.filter(({ keys }) => keys.some(({ column }) => column === position));
  releaseKeys(draft, table, lost, cascade);
  updateSources(draft, namesOfRows(table), (source) => {
    const gone = sourceColumn(source, position);
    return { ...source, columns: source.columns.map((each) => (each === gone ? { ...each, dropped: true } : each)) };
  });

  const moved = (at: number) => (at > position ? at - 1 : at);
  const rest = withoutIndexes(table, (index) => lost.includes(index));
  const definition = edited({
    ...rest,
    columns: table.columns.toSpliced(position, 1),
    indexes: rest.indexes.map((index) => ({
      ...index,
      keys: index.keys.map((key) => ({ ...key, column: moved(key.column) })),
    })),
    checks: table.checks?.filter(({ sql }) => !columnsOfCheck(sql).includes(name)),
    partitioning: table.partitioning && remapPartitioning(table.partitioning, moved),
  });
  draft.apply({
    kind: 'alter',
    name: table.name,
    definition,
    columns: [...table.columns.keys()].toSpliced(position, 1),
  });
}

/** A column's new values, from the row as the statement found it. */
function conversion(binding: Binding, old: TableDefinition, { column, type, using }: ActionOf<'set type'>): Expression {
  const position = columnPosition(old, column);
  const value = using ? bindUsing(binding, old, using) : columnRef(position, old.columns[position].type.name);
  if (canCoerce(value.type, type.name, 'assignment')) return coerceAndFit(value, type, 'assignment');
  const message = `${using ? 'the result of USING for ' : ''}column ${quoted(column)} cannot be cast automatically to type ${type.name}`;
  throw sqlError('datatype_mismatch', message, { hint: `Add an explicit cast, as in USING ${column}::${type.name}.` });
}

function withType({ draft, binding }: Altering, table: TableDefinition, { column: name, type }: ActionOf<'set type'>) {
  const position = columnPosition(table, name);
  checkNotPartitionKey(table, position, 'alter');
  const { counter, type: oldType } = table.columns[position];
  const changed = withColumnChanged(table, name, {
    type,
    counter: counter && counterOfType(counter, oldType.name, type.name),
  });
  bindDefault(binding, changed.columns[position]);
  const view = viewsNeeding(draft, table, (source) => sourceColumn(source, position)?.used).at(0);
  if (view !== undefined) {
    throw unsupported(`changing the type of a column that view ${quoted(view)} uses`, {
      hint: 'Drop the view, change the type and create the view again, all in one request.',
    });
  }
  const indexes = table.indexes.filter(({ keys }) => keys.some(({ column }) => column === position));
  if (indexes.length > 0) checkIndexable(changed.columns[position]);
  releaseKeys(draft, table, indexes, false);
  return changed;
}

/** All changes of type in a statement share one rewrite. */
export async function setTypes(
  altering: Altering,
  name: string,
  actions: readonly ActionOf<'set type'>[],
): Promise<void> {
  const { environment, draft, binding, start } = altering;
  const old = requireTable(start, name);
  const conversions = new Map<string, Expression>();
  let definition = edited(definitionOf(requireTable(draft.snapshot, name)));
  for (const action of actions) {
    const typeIn = (table: TableDefinition) => describeType(table.columns[columnPosition(table, action.column)].type);
    if (typeIn(definition) !== typeIn(old))
      throw unsupported(`changing the type of column ${quoted(action.column)} twice`);
    conversions.set(meantName(action.column, old.columns), conversion(binding, old, action));
    definition = withType(altering, definition, action);
  }
  for (const { sql } of definition.checks ?? []) bindCheck(binding, definition, sql);
  const derivations = definition.columns.map((column): Derivation => {
    const value = conversions.get(column.name);
    if (!value) return copying(columnPosition(old, column.name));
    return (rows, ordinal) => withoutRow(() => evaluate(value, rows, ordinal));
  });
  await rewriteTable(environment, draft, start, definition, derivations);
}

import type * as pg from 'libpg-query';
import type { Reference, Template } from '../../storage/partitions/definition.js';
import type { Binding } from '../binding.js';
import { bindCreateTable, bindCreateTableAs, type NewTable } from '../definitions/bind-table.js';
import { namesOf, refuse, required } from '../parse.js';
import { relationName, writableName } from '../qualified-names.js';
import { bindLevel, levelOptions } from './bind-level.js';
import { allowOnly, invalidOption, type Options, takeOptions } from './options.js';

export interface ForeignKey extends Pick<Reference, 'onDelete'> {
  readonly name?: string;
  readonly columns: readonly string[];
  readonly parent: string;
  /** None stands for the primary key. */
  readonly parentColumns: readonly string[];
}

export type NewPartitioning =
  { readonly level: Template; readonly template?: Template } | { readonly follows: ForeignKey };

export interface NewPartitionedTable extends NewTable {
  readonly partitioning?: NewPartitioning;
}

function bindForeignKey(node: pg.Constraint, column?: string): ForeignKey {
  const { fk_del_action: onDelete = 'a', fk_upd_action: onUpdate = 'a' } = node;
  refuse({
    'ON DELETE SET NULL or SET DEFAULT': !'arc'.includes(onDelete),
    'an ON UPDATE action': !'ar'.includes(onUpdate),
    'a DEFERRABLE constraint': node.deferrable,
    'NOT VALID or NOT ENFORCED': node.skip_validation,
    PERIOD: node.fk_with_period ?? node.pk_with_period,
  });
  return {
    name: node.conname,
    columns: column === undefined ? namesOf(node.fk_attrs) : [column],
    parent: writableName(relationName(required(node.pktable))),
    parentColumns: namesOf(node.pk_attrs),
    onDelete: onDelete === 'c' ? 'cascade' : 'refuse',
  };
}

/** Takes the foreign keys out of a table's elements. Each leaves a clause that says nothing, since a DEFAULT ends there. */
function takeForeignKeys(elements: readonly pg.Node[] = []): { keys: ForeignKey[]; others: pg.Node[] } {
  const keys: ForeignKey[] = [];
  const take = (node: pg.Node, column?: string): pg.Node => {
    if ('ColumnDef' in node) {
      const { colname, constraints } = node.ColumnDef;
      return { ColumnDef: { ...node.ColumnDef, constraints: constraints?.map((each) => take(each, colname)) } };
    }
    if (!('Constraint' in node) || node.Constraint.contype !== 'CONSTR_FOREIGN') return node;
    keys.push(bindForeignKey(node.Constraint, column));
    return { Constraint: { contype: 'CONSTR_ATTR_IMMEDIATE', location: node.Constraint.location } };
  };
  return { keys, others: elements.map((element) => take(element)) };
}

function isReference({ partition_by: method }: Options): boolean {
  return method?.trim().toLowerCase() === 'reference';
}

function needsForeignKey() {
  return invalidOption(
    `partition_by = 'reference' needs a table with exactly one foreign key, and no PARTITION BY`,
    'For example: order_id bigint REFERENCES orders ON DELETE CASCADE.',
  );
}

function withLevels(table: NewTable, options: Options, clause?: pg.PartitionSpec): NewPartitionedTable {
  const [first, second] = [levelOptions(''), levelOptions('sub')];
  allowOnly(options, [...Object.values(first), ...Object.values(second)], 'for a table');
  const [level, template] = [bindLevel(table.columns, options, '', clause), bindLevel(table.columns, options, 'sub')];
  if (template && !level) throw invalidOption(`${second.by} needs PARTITION BY or ${first.by}`);
  return level ? { ...table, partitioning: { level, template } } : table;
}

/** CREATE TABLE, with what it says of partitions. */
export function bindPartitionedTable(binding: Binding, { partspec, ...statement }: pg.CreateStmt): NewPartitionedTable {
  const { options, others } = takeOptions(statement.options);
  if (!isReference(options))
    return withLevels(bindCreateTable(binding, { ...statement, options: others }), options, partspec);
  allowOnly(options, ['partition_by'], 'for a table that follows another');
  const { keys, others: tableElts } = takeForeignKeys(statement.tableElts);
  if (keys.length !== 1 || partspec) throw needsForeignKey();
  return {
    ...bindCreateTable(binding, { ...statement, tableElts, options: others }),
    partitioning: { follows: keys[0] },
  };
}

/** CREATE TABLE AS, with what its options say of partitions. */
export function bindPartitionedTableAs(binding: Binding, statement: pg.CreateTableAsStmt): NewPartitionedTable {
  const { options, others } = takeOptions(statement.into?.options);
  if (isReference(options)) throw needsForeignKey();
  return withLevels(
    bindCreateTableAs(binding, { ...statement, into: { ...statement.into, options: others } }),
    options,
  );
}

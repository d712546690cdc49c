import type { ForeignKey, NewPartitioning } from '../../sql/partitions/bind-partitioned-table.js';
import { isPartitioned, type Partitioned } from '../../storage/partitions/relations.js';
import { requireTable } from '../../storage/snapshot.js';
import type { TableColumn } from '../../storage/table.js';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import { isWhole, type TypeName } from '../../types/sql-type.js';
import { checkNewConstraint, chooseName, columnPosition, type Design, hasConstraint } from '../definitions/names.js';
import type { Draft } from '../draft.js';
import { PartitionMaker } from './maker.js';
import { mirrorLevel } from './mirror.js';

function requireParent(draft: Draft, name: string): Partitioned {
  const parent = draft.table(name) ?? requireTable(draft.snapshot, name);
  if (isPartitioned(parent) && parent.partitionOf === undefined) return parent;
  throw sqlError('wrong_object_type', `${quoted(name)} is not a partitioned table, so no table can follow it`);
}

function checkKeyType(column: TableColumn, key: TableColumn): void {
  const kindOf = (type: TypeName) =>
    isWhole(type) && type !== 'date' && type !== 'boolean' ? 'bigint' : type === 'varchar' ? 'text' : type;
  if (kindOf(column.type.name) === kindOf(key.type.name)) return;
  const [own, theirs] = [column, key].map(({ name, type }) => `${quoted(name)} is of type ${type.name}`);
  throw sqlError('datatype_mismatch', `the foreign key's column ${own}, but the key's column ${theirs}`);
}

/** The positions of the foreign key's columns, in the order of the parent's primary key. */
function referringColumns(table: Design, parent: Partitioned, { columns, parentColumns }: ForeignKey): number[] {
  const primary = parent.indexes.find(({ constraint }) => constraint === 'primary key');
  if (!primary)
    throw sqlError('undefined_object', `there is no primary key for referenced table ${quoted(parent.name)}`);
  const key = primary.keys.map(({ column }) => column);
  const referred = parentColumns.length > 0 ? parentColumns.map((name) => columnPosition(parent, name)) : key;
  if (referred.length !== columns.length)
    throw sqlError('invalid_foreign_key', 'number of referencing and referenced columns for foreign key disagree');
  if (referred.length !== key.length || key.some((position) => !referred.includes(position)))
    throw unsupported('a foreign key to other columns than the primary key');
  return key.map((position) => {
    const own = columnPosition(table, columns[referred.indexOf(position)]);
    checkKeyType(table.columns[own], parent.columns[position]);
    return own;
  });
}

/** A row without a parent would have no partition, so the foreign key's columns become NOT NULL. */
function following(draft: Draft, maker: PartitionMaker, table: Design, key: ForeignKey): Design {
  const parent = requireParent(draft, key.parent);
  const positions = referringColumns(table, parent, key);
  const name = key.name ?? chooseName(table.name, key.columns, 'fkey', (each) => hasConstraint(table, each));
  checkNewConstraint(table, name);
  return {
    ...table,
    columns: table.columns.map((column, at) => (positions.includes(at) ? { ...column, notNull: true } : column)),
    partitioning: {
      ...mirrorLevel(parent.partitioning, (partition) => maker.nameLike(partition, parent.name, table.name)),
      follows: { table: parent.id, name, columns: positions, onDelete: key.onDelete },
    },
  };
}

/** A new table with its first partitions. */
export function withPartitioning(draft: Draft, table: Design, wanted: NewPartitioning): Design {
  const maker = new PartitionMaker(draft, undefined, [table.name, ...table.indexes.map(({ name }) => name)]);
  if ('follows' in wanted) return following(draft, maker, table, wanted.follows);
  const { level, template } = wanted;
  return { ...table, partitioning: { ...maker.level(table.name, level, template), template } };
}

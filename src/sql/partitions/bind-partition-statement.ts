import type * as pg from 'libpg-query';
import type { Bound, Template } from '../../storage/partitions/definition.js';
import { findPartition, requireDivided } from '../../storage/partitions/relations.js';
import { unsupported } from '../../types/errors.js';
import type { Binding } from '../binding.js';
import { newName } from '../definitions/bind-table.js';
import { itemsOf, refuse, required } from '../parse.js';
import { relationName, writableName } from '../qualified-names.js';
import { bindBound } from './bind-bound.js';
import { bindLevel, levelOptions } from './bind-level.js';
import { allowOnly, countOption, flagOption, takeOptions } from './options.js';

export interface NewPartition {
  readonly action: 'create';
  readonly name: string;
  readonly bound: Bound;
  readonly level?: Template;
  /** Takes its bound, and the rows in it, from the partitions that have them. */
  readonly splits: boolean;
  readonly ifNotExists: boolean;
}

export type PartitionAction =
  | NewPartition
  | { readonly action: 'attach'; readonly name: string; readonly bound: Bound }
  | { readonly action: 'detach'; readonly name: string }
  | { readonly action: 'rename'; readonly name: string }
  | { readonly action: 'rehash'; readonly count?: number; readonly countBelow?: number };

/** A statement about the partitions of `owner`, which is a table or a partition; or a new name for that partition. */
export interface PartitionStatement {
  readonly command: 'CREATE TABLE' | 'ALTER TABLE';
  readonly owner: string;
  readonly change: PartitionAction;
}

function nameOf(relation: pg.RangeVar | undefined): string {
  return writableName(relationName(required(relation)));
}

export function thirdLevel() {
  return unsupported('a third level of partitions');
}

function bindPartitionOf(binding: Binding, statement: pg.CreateStmt, spec: pg.PartitionBoundSpec): PartitionStatement {
  const { options, others } = takeOptions(statement.options);
  refuse({
    'a column option or constraint on one partition': statement.tableElts,
    'a storage option of one partition': others ?? statement.tablespacename ?? statement.accessMethod,
  });
  allowOnly(options, ['split', ...Object.values(levelOptions(''))], 'for a partition');
  const [parent] = required(statement.inhRelations);
  const owner = nameOf('RangeVar' in parent ? parent.RangeVar : undefined);
  const { table, level, under } = requireDivided(binding.snapshot, owner);
  const below = bindLevel(table.columns, options, '', statement.partspec);
  if (below && under !== undefined) throw thirdLevel();
  const change: NewPartition = {
    action: 'create',
    name: newName(required(statement.relation)),
    bound: bindBound(binding, table, level, spec),
    level: below,
    splits: flagOption(options, 'split') ?? false,
    ifNotExists: statement.if_not_exists ?? false,
  };
  return { command: 'CREATE TABLE', owner, change };
}

/** Detaching never blocks a reader or writer, so CONCURRENTLY changes nothing. */
function bindAction(binding: Binding, owner: string, { subtype, def }: pg.AlterTableCmd): PartitionAction | undefined {
  if (def && 'PartitionCmd' in def) {
    refuse({ 'DETACH PARTITION ... FINALIZE': subtype === 'AT_DetachPartitionFinalize' });
    const { name, bound } = def.PartitionCmd;
    if (!bound) return { action: 'detach', name: nameOf(name) };
    const { table, level } = requireDivided(binding.snapshot, owner);
    return { action: 'attach', name: nameOf(name), bound: bindBound(binding, table, level, bound) };
  }
  const { options, others } = takeOptions(subtype === 'AT_SetRelOptions' ? itemsOf(def) : []);
  if (Object.keys(options).length === 0) return undefined;
  refuse({ 'setting the number of partitions together with another option': others });
  allowOnly(options, ['partitions', 'subpartitions'], 'once the table exists');
  const [count, countBelow] = [countOption(options, 'partitions'), countOption(options, 'subpartitions')];
  return { action: 'rehash', count, countBelow };
}

function bindAlter(binding: Binding, statement: pg.AlterTableStmt): PartitionStatement | undefined {
  const { snapshot } = binding;
  const { relname: owner = '' } = required(statement.relation);
  const exists = snapshot.tables.has(owner) || findPartition(snapshot, owner);
  if (statement.objtype !== 'OBJECT_TABLE' || (statement.missing_ok && !exists)) return undefined;
  const commands = (statement.cmds ?? []).flatMap((node) => ('AlterTableCmd' in node ? [node.AlterTableCmd] : []));
  const change = commands.map((command) => bindAction(binding, owner, command)).find((action) => action);
  refuse({ 'setting the number of partitions together with another action': change && commands.length > 1 });
  return change && { command: 'ALTER TABLE', owner: nameOf(statement.relation), change };
}

/** Undefined for any other statement. */
export function bindPartitionStatement(binding: Binding, node: pg.Node): PartitionStatement | undefined {
  if ('CreateStmt' in node && node.CreateStmt.partbound)
    return bindPartitionOf(binding, node.CreateStmt, node.CreateStmt.partbound);
  if ('AlterTableStmt' in node) return bindAlter(binding, node.AlterTableStmt);
  if (!('RenameStmt' in node) || node.RenameStmt.renameType !== 'OBJECT_TABLE') return undefined;
  const owner = nameOf(node.RenameStmt.relation);
  const change = { action: 'rename', name: required(node.RenameStmt.newname) } as const;
  return findPartition(binding.snapshot, owner) && { command: 'ALTER TABLE', owner, change };
}

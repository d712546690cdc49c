import type * as pg from 'libpg-query';
import type { SqlType } from '../../types/sql-type.js';
import { unsupported } from '../../types/errors.js';
import type { Binding } from '../binding.js';
import { itemsOf, refuse, required } from '../parse.js';
import { relationName, writableName } from '../qualified-names.js';
import { bindType } from '../typing/type-names.js';
import { bindColumnDefinition, bindIdentity, type Elements } from './bind-column-definition.js';
import { bindConstraint, type NewConstraint } from './bind-constraint.js';
import { bindCounterOptions, type CounterOptions } from './bind-counter.js';
import { objectWord } from './bind-drop.js';
import type { NamedKey } from './bind-index.js';
import { bindTableOptions } from './bind-table.js';

interface Removal {
  readonly name: string;
  readonly ifExists: boolean;
  readonly cascade: boolean;
}

/** The expressions are bound when their turn comes, since they depend on what the actions before them did. */
export type Action =
  | ({ readonly kind: 'add column'; readonly ifNotExists: boolean } & Elements)
  | ({ readonly kind: 'drop column' } & Removal)
  | ({ readonly kind: 'drop constraint' } & Removal)
  | { readonly kind: 'add constraints'; readonly constraints: readonly NewConstraint[] }
  | { readonly kind: 'set type'; readonly column: string; readonly type: SqlType; readonly using?: pg.Node }
  | { readonly kind: 'set default'; readonly column: string; readonly value: pg.Node }
  | { readonly kind: 'drop default' | 'drop not null'; readonly column: string }
  | { readonly kind: 'add identity' | 'set identity'; readonly column: string; readonly options: CounterOptions }
  | { readonly kind: 'drop identity'; readonly column: string; readonly ifExists: boolean }
  | { readonly kind: 'cluster on'; readonly index?: string }
  | { readonly kind: 'cluster by'; readonly keys: readonly NamedKey[] };

export type ActionOf<Kind extends Action['kind']> = Action & { readonly kind: Kind };

interface Alteration<Command extends string> {
  readonly command: Command;
  readonly name: string;
  readonly ifExists: boolean;
}

export interface AlterTable extends Alteration<'ALTER TABLE'> {
  readonly actions: readonly Action[];
  readonly binding: Binding;
}

export interface Rename extends Alteration<`ALTER ${'TABLE' | 'VIEW' | 'MATERIALIZED VIEW' | 'INDEX' | 'SEQUENCE'}`> {
  /** Absent if the relation itself is renamed. */
  readonly part?: { readonly kind: 'column' | 'constraint'; readonly name: string };
  readonly to: string;
}

export interface AlterSequence extends Alteration<'ALTER SEQUENCE'> {
  readonly options: CounterOptions;
}

export interface Cluster {
  readonly command: 'CLUSTER';
  /** Without it, every table that has a clustering index. */
  readonly table?: string;
  readonly index?: string;
}

function nameOf(relation: pg.RangeVar | undefined): string {
  return writableName(relationName(required(relation)));
}

function bindAction(
  binding: Binding,
  { subtype, name = '', def, missing_ok: ifExists = false, behavior }: pg.AlterTableCmd,
): Action {
  const column = def && 'ColumnDef' in def ? def.ColumnDef : {};
  const constraint = def && 'Constraint' in def ? def.Constraint : {};
  const removal = { name, ifExists, cascade: behavior === 'DROP_CASCADE' };
  switch (subtype) {
    case 'AT_AddColumn':
      return { kind: 'add column', ...bindColumnDefinition(binding, column), ifNotExists: ifExists };
    case 'AT_DropColumn':
      return { kind: 'drop column', ...removal };
    case 'AT_AlterColumnType':
      refuse({ 'COLLATE on a column': column.collClause });
      return { kind: 'set type', column: name, type: bindType(required(column.typeName)), using: column.raw_default };
    case 'AT_ColumnDefault':
      return def ? { kind: 'set default', column: name, value: def } : { kind: 'drop default', column: name };
    case 'AT_SetNotNull':
      return { kind: 'add constraints', constraints: [{ kind: 'not null', column: name }] };
    case 'AT_DropNotNull':
      return { kind: 'drop not null', column: name };
    case 'AT_AddConstraint':
      return { kind: 'add constraints', constraints: bindConstraint(binding, constraint) };
    case 'AT_DropConstraint':
      return { kind: 'drop constraint', ...removal };
    case 'AT_AddIdentity':
      return { kind: 'add identity', column: name, options: bindIdentity(constraint) };
    case 'AT_SetIdentity':
      return { kind: 'set identity', column: name, options: bindCounterOptions(itemsOf(def)) };
    case 'AT_DropIdentity':
      return { kind: 'drop identity', column: name, ifExists };
    case 'AT_ClusterOn':
      return { kind: 'cluster on', index: name };
    case 'AT_DropCluster':
      return { kind: 'cluster on' };
    case 'AT_SetRelOptions':
      return { kind: 'cluster by', keys: required(bindTableOptions(itemsOf(def)).clusterBy) };
    default: {
      const words = required(subtype)
        .slice('AT_'.length)
        .replace(/(?<=[a-z])(?=[A-Z])/g, ' ');
      throw unsupported(
        `ALTER TABLE ... ${words.toUpperCase().replace('CHANGE OWNER', 'OWNER TO').replace('REL ', '')}`,
      );
    }
  }
}

export function bindAlterTable(
  binding: Binding,
  { relation, cmds = [], objtype, missing_ok }: pg.AlterTableStmt,
): AlterTable {
  if (objtype !== 'OBJECT_TABLE') throw unsupported(`ALTER ${objectWord(objtype)}, other than RENAME,`);
  const actions = cmds.flatMap((node) => ('AlterTableCmd' in node ? [bindAction(binding, node.AlterTableCmd)] : []));
  return { command: 'ALTER TABLE', name: nameOf(relation), ifExists: missing_ok ?? false, actions, binding };
}

export function bindRename({
  renameType,
  relationType,
  relation,
  subname,
  newname,
  missing_ok,
}: pg.RenameStmt): Rename {
  const kind =
    renameType === 'OBJECT_COLUMN' ? 'column' : renameType === 'OBJECT_TABCONSTRAINT' ? 'constraint' : undefined;
  const word = kind === 'constraint' ? 'TABLE' : objectWord(kind ? relationType : renameType);
  if (word !== 'TABLE' && word !== 'VIEW' && word !== 'MATERIALIZED VIEW' && word !== 'INDEX' && word !== 'SEQUENCE')
    throw unsupported(`ALTER ${word}`);
  const part: Rename['part'] = kind && { kind, name: required(subname) };
  return {
    command: `ALTER ${word}`,
    name: nameOf(relation),
    ifExists: missing_ok ?? false,
    part,
    to: required(newname),
  };
}

export function bindAlterSequence({ sequence, options, missing_ok: ifExists = false }: pg.AlterSeqStmt): AlterSequence {
  return { command: 'ALTER SEQUENCE', name: nameOf(sequence), ifExists, options: bindCounterOptions(options) };
}

export function bindCluster({ relation, indexname, params }: pg.ClusterStmt): Cluster {
  refuse({ 'an option of CLUSTER': params });
  return { command: 'CLUSTER', table: relation && nameOf(relation), index: indexname };
}

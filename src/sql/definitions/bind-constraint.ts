import type * as pg from 'libpg-query';
import { unsupported } from '../../types/errors.js';
import type { Binding } from '../binding.js';
import { namesOf, refuse, required } from '../parse.js';
import { ascendingKeys, type NewIndex } from './bind-index.js';
import { writtenText } from './source-text.js';

export interface NewCheck {
  readonly kind: 'check';
  readonly name?: string;
  readonly sql: string;
}

export type NewConstraint = NewIndex | NewCheck | { readonly kind: 'not null'; readonly column: string };

function bindKey(node: pg.Constraint, columns: readonly string[]): NewIndex {
  refuse({
    'NULLS NOT DISTINCT': node.nulls_not_distinct,
    'WITHOUT OVERLAPS': node.without_overlaps,
    INCLUDE: node.including,
    'a storage option of an index': node.options ?? node.indexspace,
    'USING INDEX': node.indexname,
  });
  const constraint = node.contype === 'CONSTR_PRIMARY' ? 'primary key' : 'unique';
  return { kind: 'index', name: node.conname, keys: ascendingKeys(columns), unique: true, constraint };
}

/** A constraint of a table, or of its `column`. One that would not be enforced is refused. */
export function bindConstraint(binding: Binding, node: pg.Constraint, column?: string): NewConstraint[] {
  const type = required(node.contype).replace(/^CONSTR_(ATTR_)?/, '');
  const columns = column === undefined ? namesOf(node.keys) : [column];
  return binding.nested(node.location, (): NewConstraint[] => {
    if (type === 'FOREIGN') {
      throw unsupported('FOREIGN KEY', {
        hint: `Leave out the REFERENCES clause: joins do not need it. It is enforced only in a new table WITH (partition_by = 'reference').`,
      });
    }
    refuse({
      'a DEFERRABLE constraint': node.deferrable ?? type.startsWith('DEFERR'),
      'NOT ENFORCED': type === 'NOT_ENFORCED' || (type === 'CHECK' && !node.is_enforced),
      'NOT VALID': node.skip_validation,
    });
    if (type === 'PRIMARY' || type === 'UNIQUE') return [bindKey(node, columns)];
    if (type === 'NOTNULL') return [{ kind: 'not null', column: columns[0] }];
    if (type === 'CHECK')
      return [{ kind: 'check', name: node.conname, sql: writtenText(binding, 'check', required(node.raw_expr)) }];
    if (['NULL', 'NOT_DEFERRABLE', 'IMMEDIATE', 'ENFORCED'].includes(type)) return [];
    throw unsupported(type === 'GENERATED' ? 'a generated column' : `an ${type} constraint`);
  });
}

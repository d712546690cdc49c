import type * as pg from 'libpg-query';
import type { TableColumn } from '../../storage/table.js';
import { quoted, sqlError } from '../../types/errors.js';
import type { TypeName } from '../../types/sql-type.js';
import type { Binding } from '../binding.js';
import { builtInName, refuse, required } from '../parse.js';
import { bindType } from '../typing/type-names.js';
import { bindConstraint, type NewConstraint } from './bind-constraint.js';
import { bindCounterOptions, counterWith, identityOf, type NewCounter } from './bind-counter.js';
import { defaultText } from './stored-expressions.js';

export interface NewColumn extends Omit<TableColumn, 'counter'> {
  readonly counter?: NewCounter;
}

/** Columns and constraints to add to a table. */
export interface Elements {
  readonly columns: readonly NewColumn[];
  readonly constraints: readonly NewConstraint[];
}

const SERIALS = new Map<string, TypeName>([
  ['smallserial', 'smallint'],
  ['serial2', 'smallint'],
  ['serial', 'integer'],
  ['serial4', 'integer'],
  ['bigserial', 'bigint'],
  ['serial8', 'bigint'],
]);

export function bindIdentity({ options, generated_when: when }: pg.Constraint) {
  return { ...bindCounterOptions(options), identity: identityOf(required(when)) };
}

export function bindColumnDefinition(binding: Binding, node: pg.ColumnDef): Elements {
  return binding.nested(node.location, () => {
    const [name, typeName] = [required(node.colname), required(node.typeName)];
    const serial = SERIALS.get(builtInName(typeName.names));
    refuse({
      'COLLATE on a column': node.collClause,
      'STORAGE or COMPRESSION': node.storage_name ?? node.compression,
      'an array of serial': serial && typeName.arrayBounds,
    });
    const type = serial && !typeName.typmods ? { name: serial } : bindType(typeName);
    const clauses = (node.constraints ?? []).flatMap((each) => ('Constraint' in each ? [each.Constraint] : []));
    const clauseOf = (contype: pg.ConstrType) => clauses.find((clause) => clause.contype === contype);
    const sources = clauses.filter(({ contype }) => contype === 'CONSTR_DEFAULT' || contype === 'CONSTR_IDENTITY');
    if (sources.length > (serial ? 0 : 1))
      throw sqlError('syntax_error', `multiple default values specified for column ${quoted(name)}`);

    const [identity, given] = [clauseOf('CONSTR_IDENTITY'), clauseOf('CONSTR_DEFAULT')];
    const counter = (serial ?? identity) && counterWith(type.name, identity ? bindIdentity(identity) : {});
    if (clauseOf('CONSTR_NULL') && (counter ?? clauseOf('CONSTR_NOTNULL')))
      throw sqlError('syntax_error', `conflicting NULL/NOT NULL declarations for column ${quoted(name)}`);
    const limit = given && clauses.at(clauses.indexOf(given) + 1)?.location;
    const sql = given && defaultText(binding, { name, type }, required(given.raw_expr), limit);
    return {
      columns: [{ name, type, ...(sql && { default: sql }), ...(counter && { counter, notNull: true }) }],
      constraints: clauses.flatMap((clause) => (sources.includes(clause) ? [] : bindConstraint(binding, clause, name))),
    };
  });
}

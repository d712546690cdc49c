import type * as pg from 'libpg-query';
import type { Index } from '../../storage/indexes/definition.js';
import { hasCode, quoted, sqlError, unsupported } from '../../types/errors.js';
import { namesOf, parseSql, refuse, required } from '../parse.js';
import { relationName, writableName } from '../qualified-names.js';
import { directionOf } from '../select/ordering.js';

export interface NamedKey {
  readonly name: string;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface NewIndex extends Pick<Index, 'unique' | 'constraint' | 'forViews'> {
  readonly kind: 'index';
  readonly name?: string;
  readonly keys: readonly NamedKey[];
}

export interface CreateIndex {
  readonly command: 'CREATE INDEX';
  readonly table: string;
  readonly index: NewIndex;
  readonly ifNotExists: boolean;
}

export function ascendingKeys(columns: readonly string[]): NamedKey[] {
  return columns.map((name) => ({ name, descending: false, nullsFirst: false }));
}

function bindKeys({ indexParams = [] }: pg.IndexStmt): NamedKey[] {
  const elements = indexParams.flatMap((node) => ('IndexElem' in node ? [node.IndexElem] : []));
  return elements.map(({ name, expr, ordering, nulls_ordering: nulls, collation, opclass }) => {
    refuse({ 'COLLATE in an index': collation, 'an operator class': opclass });
    const names = expr && 'ColumnRef' in expr ? namesOf(expr.ColumnRef.fields) : [];
    if (name === undefined && names.length !== 1) throw unsupported('an index on an expression');
    return { name: name ?? names[0], ...directionOf({ sortby_dir: ordering, sortby_nulls: nulls }) };
  });
}

/** Building an index never blocks a reader or writer, so CONCURRENTLY changes nothing. */
export function bindCreateIndex(statement: pg.IndexStmt): CreateIndex {
  const method = required(statement.accessMethod);
  refuse({
    [`the index method ${method}`]: method !== 'btree',
    'a partial index': statement.whereClause,
    INCLUDE: statement.indexIncludingParams,
    'NULLS NOT DISTINCT': statement.nulls_not_distinct,
    'a storage option of an index': statement.options ?? statement.tableSpace,
  });
  return {
    command: 'CREATE INDEX',
    table: writableName(relationName(required(statement.relation))),
    index: { kind: 'index', name: statement.idxname, keys: bindKeys(statement), unique: statement.unique },
    ifNotExists: statement.if_not_exists ?? false,
  };
}

/** The option `cluster_by`, whose value lists columns as CREATE INDEX does. */
export function bindClusterKeys({ arg }: pg.DefElem): NamedKey[] {
  const word = arg && 'TypeName' in arg ? namesOf(arg.TypeName.names).join('.') : '';
  const list = arg && 'String' in arg ? (arg.String.sval ?? '') : word;
  const invalid = () =>
    sqlError('invalid_parameter_value', `cluster_by must be a list of columns, not ${quoted(list)}`, {
      hint: `For example: cluster_by = 'tenant_id, created_at DESC'.`,
    });
  let statements: readonly pg.Node[];
  try {
    statements = parseSql(`CREATE INDEX ON t (${list}\n) TABLESPACE t`);
  } catch (error) {
    throw hasCode(error, 'sql_error') ? invalid() : error;
  }
  const [first] = statements;
  if (statements.length > 1 || !('IndexStmt' in first)) throw invalid();
  if (first.IndexStmt.options ?? first.IndexStmt.indexIncludingParams) throw invalid();
  return bindKeys(first.IndexStmt);
}

import type { Query } from '../plan/logical.js';
import type { Snapshot } from '../storage/snapshot.js';
import { sqlError, unsupported } from '../types/errors.js';
import { bindSelect, outermost } from './bind-select.js';
import { Binding, type Parameter, presentCircumstances } from './binding.js';
import { describeKind, kindOf, parseSql } from './parse.js';

/** Parses and binds the one SELECT of a read-only request. */
export function bindQuery(
  sql: string,
  parameters: readonly Parameter[],
  snapshot: Snapshot,
  circumstances = presentCircumstances(),
): Query {
  const statements = parseSql(sql);
  if (statements.length !== 1)
    throw sqlError('syntax_error', `a query must be one statement, not ${statements.length}`);
  const [statement] = statements;
  if (!('SelectStmt' in statement)) {
    if (!/^(Insert|Update|Delete|Merge|Create|Drop|Alter|Truncate)/.test(kindOf(statement))) {
      throw unsupported(describeKind(statement));
    }
    throw sqlError('read_only_sql_transaction', `cannot execute ${describeKind(statement)} in a read-only query`, {
      hint: 'Send it to POST /v1/statements.',
    });
  }
  const binding = new Binding(snapshot, sql, parameters, circumstances);
  const query = bindSelect(outermost(binding), statement.SelectStmt);
  binding.checkParametersUsed();
  return query;
}

import type * as pg from 'libpg-query';
import type { Query } from '../../plan/logical.js';
import type { Snapshot } from '../../storage/snapshot.js';
import type { MaterializedView } from '../../storage/view.js';
import { sqlError, unsupported } from '../../types/errors.js';
import { Binding, type Parameter, presentCircumstances } from '../binding.js';
import { bindCreateMaterializedView, bindRefresh } from '../definitions/bind-view.js';
import { describeKind, kindOf, parseSql, refuse, required } from '../parse.js';
import type { ScopeColumn } from '../scope.js';
import { bindSelect, outermost } from '../select/bind-select.js';
import { bindExplainOptions, type ExplainOptions } from './explain-options.js';

/** A query under EXPLAIN. */
export interface Explained {
  readonly query: Query;
  readonly options: ExplainOptions;
  /** The columns of all its FROM items, inner ones first. */
  readonly named: readonly ScopeColumn[];
}

/** The upkeep of a materialized view under EXPLAIN. */
export interface ExplainedView {
  readonly view: MaterializedView;
  readonly options: ExplainOptions;
}

function explainedView(binding: Binding, statement: pg.Node, sql: string): MaterializedView | undefined {
  if ('RefreshMatViewStmt' in statement) return bindRefresh(binding, statement.RefreshMatViewStmt).view;
  if (!('CreateTableAsStmt' in statement) || statement.CreateTableAsStmt.objtype !== 'OBJECT_MATVIEW') return undefined;
  return bindCreateMaterializedView(binding, statement.CreateTableAsStmt, sql).view;
}

function bindRead(binding: Binding, statement: pg.Node): Query {
  if ('SelectStmt' in statement) {
    const query = bindSelect(outermost(binding), statement.SelectStmt);
    binding.checkParametersUsed();
    return query;
  }
  if (!/^(Insert|Update|Delete|Merge|Create|View|Drop|Alter|Truncate)/.test(kindOf(statement))) {
    throw unsupported(describeKind(statement));
  }
  const command = 'ViewStmt' in statement ? 'CREATE VIEW' : describeKind(statement);
  throw sqlError('read_only_sql_transaction', `cannot execute ${command} in a read-only query`, {
    hint: 'Send it to POST /v1/statements.',
  });
}

/** Parses and binds the one SELECT or EXPLAIN of a read-only request. */
export function bindRequest(
  sql: string,
  parameters: readonly Parameter[],
  snapshot: Snapshot,
  circumstances = presentCircumstances(),
): Query | Explained | ExplainedView {
  const statements = parseSql(sql);
  if (statements.length !== 1)
    throw sqlError('syntax_error', `a query must be one statement, not ${statements.length}`);
  const [statement] = statements;
  const binding = new Binding(snapshot, sql, parameters, circumstances);
  if (!('ExplainStmt' in statement)) return bindRead(binding, statement);
  const options = bindExplainOptions(binding, statement.ExplainStmt.options);
  const explained = required(statement.ExplainStmt.query);
  const view = explainedView(binding, explained, sql);
  if (view) {
    refuse({ 'running a materialized view under EXPLAIN': options.analyze || options.trace });
    return { view, options };
  }
  if (!('SelectStmt' in explained)) throw unsupported(`EXPLAIN of ${describeKind(explained)}`);
  const named: ScopeColumn[] = [];
  binding.onFromItem = ({ columns }) => named.push(...columns);
  return { query: bindRead(binding, explained), options, named };
}

/** The same where only a SELECT will do. */
export function bindQuery(...request: Parameters<typeof bindRequest>): Query {
  const bound = bindRequest(...request);
  if ('options' in bound) throw unsupported('an export of EXPLAIN', { hint: 'Send it to POST /v1/query.' });
  return bound;
}

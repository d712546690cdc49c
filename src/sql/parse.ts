import { hasSqlDetails, loadModule, type Node, parseSync, type SelectStmt } from 'libpg-query';
import { LRUCache } from 'lru-cache';
import { limitError, sqlError, unsupported } from '../types/errors.js';
import { LIMITS } from '../types/limits.js';
import { checkedText } from '../types/text.js';
import { checkSchema, PG_CATALOG, qualifiedName } from './qualified-names.js';

await loadModule();

export interface Statement {
  readonly node: Node;
  readonly text: () => string;
}

/** Sized by their texts. A tree takes up to a hundred times as much. */
const trees = new LRUCache<string, readonly Node[]>({ maxSize: 2 ** 17, maxEntrySize: 2 ** 13 });

/** The trees are shared, so nobody may change them. */
export function parseSql(sql: string): readonly Node[] {
  let nodes = trees.get(sql);
  if (!nodes) trees.set(sql, (nodes = parseStatements(sql).map(({ node }) => node)), { size: sql.length + 1 });
  return nodes;
}

/** The statements of an SQL text, as PostgreSQL's own parser sees them. */
export function parseStatements(sql: string): Statement[] {
  if (Buffer.byteLength(sql) > LIMITS.sqlBytes) {
    throw limitError('program_limit_exceeded', `the SQL text is longer than ${LIMITS.sqlBytes} bytes`, {
      hint: 'Load many rows as CSV, with POST /v1/tables/{name}/rows.',
    });
  }
  if (checkedText(sql).trim() === '') return [];
  try {
    let bytes: Buffer | undefined;
    // The last statement has no length.
    return (parseSync(sql).stmts ?? []).map(({ stmt, stmt_location: start = 0, stmt_len: length }) => ({
      node: required(stmt),
      text: () => (bytes ??= Buffer.from(sql)).toString('utf8', start, length ? start + length : undefined),
    }));
  } catch (error) {
    if (!hasSqlDetails(error)) throw error;
    if (/^(stack depth limit|memory exhausted)/.test(error.message)) {
      throw limitError('statement_too_complex', 'the statement is nested too deeply');
    }
    throw sqlError('syntax_error', error.message, { position: (error.sqlDetails?.cursorPosition ?? 0) + 1 });
  }
}

/** The parser wraps each node in an object whose one key names its kind. */
export function kindOf(node: Node): string {
  return Object.keys(node)[0];
}

export function locationOf(node: Node): number | undefined {
  return (Object.values(node)[0] as { location?: number }).location;
}

export function required<T>(part: T | undefined): T {
  if (part === undefined) throw new Error('the parser left out a required part');
  return part;
}

export function namesOf(nodes: readonly Node[] | undefined): string[] {
  return (nodes ?? []).map((node) => ('String' in node ? (node.String.sval ?? '') : '*'));
}

/** The name of a function, operator, type or collation, without the `pg_catalog` that may qualify it. */
export function builtInName(nodes: readonly Node[] | undefined): string {
  const { schema = PG_CATALOG, name } = qualifiedName(namesOf(nodes));
  checkSchema(schema);
  return schema === PG_CATALOG ? name : `${schema}.${name}`;
}

export function selectOf(node: Node | undefined): SelectStmt {
  const statement = required(node);
  if ('SelectStmt' in statement) return statement.SelectStmt;
  throw unsupported(`${describeKind(statement)} inside a query`);
}

export function itemsOf(node: Node | undefined): Node[] {
  return node && 'List' in node ? (node.List.items ?? []) : [];
}

/** Refuses the first clause that is present. The keys name the features. */
export function refuse(clauses: Readonly<Record<string, unknown>>): void {
  for (const [feature, clause] of Object.entries(clauses)) if (clause) throw unsupported(feature);
}

/** `AlterTableStmt` becomes `ALTER TABLE`. */
export function describeKind(node: Node): string {
  return kindOf(node)
    .replace(/^A_|Stmt$|Expr$/g, '')
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toUpperCase();
}

import type { Node } from 'libpg-query';
import { findAll, type Statement, treeOf } from '../syntax.js';
import type { Query, Transcript } from '../transcript.js';
import { Mirror } from './mirror.js';
import { withOtherAnswers } from './other-answers.js';
import type { Session } from './session.js';
import { expectationOf } from './ties.js';

const WRITES = ['intoClause', 'InsertStmt', 'UpdateStmt', 'DeleteStmt', 'MergeStmt'];

function isQuery(sql: string, tree: Node | undefined): boolean {
  if (!tree) return /^\s*(SELECT|WITH|VALUES|TABLE|\()/i.test(sql);
  return 'SelectStmt' in tree && WRITES.every((field) => findAll(tree, field).length === 0);
}

async function recordQuery(session: Session, mirror: Mirror, { line, sql }: Statement, tree?: Node): Promise<Query> {
  const { outOfScope, ...needs } = await mirror.needsOf(tree);
  const query = { place: line, sql, ...needs };
  const result = await session.attempt(() => session.result(sql));
  if (result instanceof Error) return { ...query, verdict: { rejected: `${result.code} ${result.message}` } };
  if (outOfScope) return { ...query, verdict: { outOfScope } };
  if (await mirror.usesOwnOperator(sql)) return { ...query, verdict: { outOfScope: 'a user-defined operator' } };
  return { ...query, verdict: await expectationOf(sql, result, session.probe) };
}

/** Runs the statements in PostgreSQL, and notes each query with its answer and the tables as it found them. */
export async function recordScript(
  session: Session,
  statements: readonly Statement[],
  mayBeOpen: boolean,
): Promise<Transcript> {
  const mirror = new Mirror(session);
  const queries: Query[] = [];
  for (const statement of statements) {
    const { sql, input } = statement;
    const tree = treeOf(sql);
    if (isQuery(sql, tree)) {
      const query = await recordQuery(session, mirror, statement, tree);
      const { verdict, tables, views } = query;
      if (mayBeOpen && 'ties' in verdict) {
        const names = [
          ...tables.flatMap(([name, version]) => (version === null ? [] : name)),
          ...views.map(({ name }) => name),
        ];
        queries.push({ ...query, verdict: await withOtherAnswers(session, sql, names, verdict) });
      } else queries.push(query);
    } else if (tree && !('ExplainStmt' in tree) && !('VariableSetStmt' in tree)) {
      // Settings are left out: they only choose plans, or change how values are spelled.
      const run = async () => void (await (input === undefined ? session.rows(sql) : session.copyIn(sql, input)));
      const error = await ('TransactionStmt' in tree ? run() : session.attempt(run));
      if (!error) mirror.noteChange(sql, tree);
    }
  }
  return { tables: mirror.tables, queries };
}

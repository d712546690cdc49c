import type * as pg from 'libpg-query';
import type { Index } from '../../../storage/indexes/definition.js';
import { quoted, sqlError } from '../../../types/errors.js';
import { plainClause, type Surroundings } from '../../clause.js';
import { refuse } from '../../parse.js';
import { ExpressionBinder } from '../../scalars/bind-expression.js';
import type { Target } from './target.js';

/** The unique indexes whose conflicts an ON CONFLICT clause settles. */
export function bindArbiters(surroundings: Surroundings, { table, scope }: Target, infer?: pg.InferClause): Index[] {
  const unique = table.indexes.filter((index) => index.unique);
  if (!infer) return unique;
  if (infer.conname !== undefined) {
    const { conname: name } = infer;
    const named = unique.filter((index) => index.constraint && index.name === name);
    if (named.length > 0) return named;
    if (table.checks?.some((check) => check.name === name))
      throw sqlError('wrong_object_type', 'constraint in ON CONFLICT clause has no associated index');
    throw sqlError('undefined_object', `constraint ${quoted(name)} for table ${quoted(table.name)} does not exist`);
  }
  const elements = (infer.indexElems ?? []).flatMap((node) => ('IndexElem' in node ? [node.IndexElem] : []));
  const binder = new ExpressionBinder(plainClause('ON CONFLICT', surroundings, scope));
  const positions = elements.map(({ name, expr, collation, opclass, ordering, nulls_ordering: nulls }) => {
    refuse({ 'a collation or operator class in ON CONFLICT': collation ?? opclass });
    if (ordering !== 'SORTBY_DEFAULT' || nulls !== 'SORTBY_NULLS_DEFAULT')
      throw sqlError('invalid_column_reference', 'an order is not allowed in ON CONFLICT clause');
    const value = name === undefined ? binder.bind(expr) : scope.resolve(name).expression;
    return scope.columns.findIndex(({ expression }) => expression === value);
  });
  // It only chooses among partial indexes, and a whole index satisfies any.
  if (infer.whereClause) binder.condition(infer.whereClause, 'WHERE');
  const sorted = (columns: readonly number[]) => [...new Set(columns)].sort().join();
  const index = unique.find(({ keys }) => sorted(keys.map(({ column }) => column)) === sorted(positions));
  if (index) return [index];
  throw sqlError(
    'invalid_column_reference',
    'there is no primary or unique key matching the ON CONFLICT specification',
  );
}

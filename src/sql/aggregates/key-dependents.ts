import { columnRef, type Expression, expressionKey, rewrite, TRUE } from '../../expressions/expression.js';
import type { Computed } from '../../plan/attribute.js';
import type { Clause } from '../clause.js';
import type { StoredRead } from '../from/stored-reads.js';
import type { Aggregation } from './aggregation.js';

function isGroupedByKey({ table, columns }: StoredRead, sets: readonly (readonly Computed[])[]): boolean {
  const key = table?.indexes.find(({ constraint }) => constraint === 'primary key');
  const isGrouped = (id: number) =>
    sets.every((set) => set.some(({ expression }) => expression.kind === 'column' && expression.column === id));
  return key?.keys.every(({ column }) => isGrouped(columns[column].id)) ?? false;
}

/**
 * Where every grouping set has a table's primary key, each group has one row of that table, so its other columns can be
 * read too. Gives those that the expressions read, each under the id of an aggregate that takes its first value.
 */
export function keyDependents(
  { surroundings: { binding }, subqueries }: Clause,
  aggregation: Aggregation,
  sets: readonly (readonly Computed[])[],
  expressions: readonly Expression[],
): Computed[] {
  const reads = binding.storedReads.filter((read) => isGroupedByKey(read, sets));
  if (reads.length === 0) return [];
  const keys = new Set(sets.flat().map(({ expression }) => expressionKey(expression)));
  const ungrouped = subqueries.columnsRead(
    expressions.map((expression) => rewrite(expression, (node) => (keys.has(expressionKey(node)) ? TRUE : undefined))),
  );
  return reads.flatMap((read) =>
    read.columns.flatMap(({ id, type }) => {
      const column = columnRef(id, type);
      if (!ungrouped.has(id) || keys.has(expressionKey(column))) return [];
      binding.viewNeeds?.useKeyOf(read);
      const first = aggregation.feed([], () => ({})).collect('first', column, type, true);
      return first.kind === 'column' ? [{ id: first.column, expression: column }] : [];
    }),
  );
}

import type { Logical, LogicalOf } from '../../plan/logical.js';
import { perNode, sourcesOf, workingTables } from '../../plan/traverse.js';
import { sqlError } from '../../types/errors.js';
import type { Scope } from '../scope.js';

// Where PostgreSQL forbids a query's reference to itself, since the recursion would mostly go on for ever.

/** The references to recursions around a plan. As in PostgreSQL, one that passes through another WITH query is free. */
const references: (node: Logical) => readonly LogicalOf<'working'>[] = perNode((node) => {
  if (node.kind === 'working') return [node];
  const tables = workingTables(node);
  if (tables.size === 0 || (node.kind === 'shared' && node.source.isNamed)) return [];
  return [...new Set(sourcesOf(node).flatMap(references))].filter(({ table }) => tables.has(table));
});

function misplaced(place: string): Error {
  return sqlError('invalid_recursion', `the recursive reference to a query must not appear within ${place}`);
}

export function forbidRecursion(plan: Logical, place: string): void {
  if (references(plan).length > 0) throw misplaced(place);
}

/** For a SELECT with aggregates, given its FROM. A subquery in between makes it legal. */
export function checkAggregated(from: Logical, scope: Scope): void {
  if (references(from).some(({ columns }) => columns.some(({ id }) => scope.ids.has(id))))
    throw misplaced('an aggregate');
}

/** For the second term of the recursion with this working table. */
export function checkJoins(step: Logical, table: number): void {
  const readers = new Set([step]);
  for (const node of readers) {
    sourcesOf(node).forEach((source, at) => {
      if (!workingTables(source).has(table)) return;
      const isOptional = 'left' in node && (node.type === 'full' || (node.type !== 'inner' && at === 1));
      if (isOptional) forbidRecursion(source, 'a subquery or an outer join');
      readers.add(source);
    });
  }
}

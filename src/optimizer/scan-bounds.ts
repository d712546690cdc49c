import { conjuncts, type Expression } from '../expressions/expression.js';
import { castName } from '../functions/casts.js';
import { type Comparison, isComparison } from '../functions/comparison.js';
import { findCast } from '../functions/registry.js';
import type { Attribute } from '../plan/attribute.js';
import type { Bound } from '../plan/physical.js';
import { TYPES } from '../types/sql-type.js';

const MIRRORED: Record<Comparison, Comparison> = { '=': '=', '<>': '<>', '<': '>', '<=': '>=', '>': '<', '>=': '<=' };

/** The table column that an expression is, perhaps widened to a type that reads its text as the same value. */
function tableColumn(expression: Expression, columns: readonly Attribute[]): number {
  if (expression.kind === 'column') return columns.findIndex(({ id }) => id === expression.column);
  if (expression.kind !== 'call' || expression.name !== castName(expression.type)) return -1;
  const [arg] = expression.args;
  const { storage, key } = TYPES[expression.type];
  const lossless = storage !== 'float' && !key && findCast(arg.type, expression.type, 'implicit');
  return lossless ? tableColumn(arg, columns) : -1;
}

function boundOf(predicate: Expression, columns: readonly Attribute[]): Bound | undefined {
  if (predicate.kind === 'is null') return { column: tableColumn(predicate.args[0], columns), test: 'null' };
  if (predicate.kind !== 'call') return undefined;
  const [first] = predicate.args;
  if (predicate.name === 'NOT' && first.kind === 'is null')
    return { column: tableColumn(first.args[0], columns), test: 'not null' };
  if (!isComparison(predicate.name)) return undefined;
  const second = predicate.args[1];
  if (first.type !== second.type) return undefined;
  if (second.kind === 'literal') return { column: tableColumn(first, columns), test: predicate.name, value: second };
  return first.kind === 'literal'
    ? { column: tableColumn(second, columns), test: MIRRORED[predicate.name], value: first }
    : undefined;
}

/** The conjuncts of a filter that a segment's statistics can refute. The filter itself still runs. */
export function scanBounds(predicate: Expression, columns: readonly Attribute[]): Bound[] {
  return conjuncts(predicate).flatMap((conjunct) => {
    const bound = boundOf(conjunct, columns);
    return bound && bound.column >= 0 ? [bound] : [];
  });
}

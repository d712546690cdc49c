import { conjuncts, type Expression, type InList, literal } from '../expressions/expression.js';
import { castName } from '../functions/casts.js';
import { type Comparison, isComparison } from '../functions/comparison.js';
import { findCast } from '../functions/registry.js';
import type { Attribute } from '../plan/attribute.js';
import type { Bound, ColumnBound } from '../plan/pruning/bounds.js';
import { compareValues, TYPES } from '../types/sql-type.js';

export const MIRRORED: Record<Comparison, Comparison> = {
  '=': '=',
  '<>': '<>',
  '<': '>',
  '<=': '>=',
  '>': '<',
  '>=': '<=',
};

/** The table column that an expression is, perhaps widened to a type that reads its text as the same value. */
function tableColumn(expression: Expression, columns: readonly Attribute[]): number {
  if (expression.kind === 'column') return columns.findIndex(({ id }) => id === expression.column);
  if (expression.kind !== 'call' || expression.name !== castName(expression.type)) return -1;
  const [arg] = expression.args;
  const { storage, key } = TYPES[expression.type];
  const lossless = storage !== 'float' && !key && findCast(arg.type, expression.type, 'implicit');
  return lossless ? tableColumn(arg, columns) : -1;
}

function boundOf(predicate: Expression, columns: readonly Attribute[]): ColumnBound | undefined {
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

/** Each value or branch is tried on each segment, so of a longer list only the ends are used, and of a longer OR nothing. */
const MOST_CHOICES = 1000;

function listBounds({ args: [{ type }], texts }: InList, column: number): Bound[] {
  if (column < 0) return [];
  if (texts.length <= MOST_CHOICES) return [{ column, test: 'in', type, texts }];
  const values = texts.map((text) => TYPES[type].parse(text));
  const end = (sign: number) =>
    literal(
      values.reduce((a, b) => (compareValues(a, b) * sign > 0 ? a : b)),
      type,
    );
  return [
    { column, test: '>=', value: end(-1) },
    { column, test: '<=', value: end(1) },
  ];
}

/** What a filter implies that statistics and partition bounds can refute. The filter itself still runs. */
export function scanBounds(predicate: Expression, columns: readonly Attribute[]): Bound[] {
  return conjuncts(predicate).flatMap((conjunct): Bound[] => {
    if (conjunct.kind === 'in') return listBounds(conjunct, tableColumn(conjunct.args[0], columns));
    if (conjunct.kind === 'or' && conjunct.args.length <= MOST_CHOICES) {
      const branches = conjunct.args.map((arg) => scanBounds(arg, columns));
      return branches.every((branch) => branch.length > 0) ? [{ test: 'or', branches }] : [];
    }
    const bound = boundOf(conjunct, columns);
    return bound && bound.column >= 0 ? [bound] : [];
  });
}

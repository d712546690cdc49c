import { asEquality, call, type Expression, FALSE } from '../expressions/expression.js';
import { truthOf } from '../expressions/truth.js';
import { exactOverload } from '../functions/registry.js';
import { type Computed, idsOf, reference } from '../plan/attribute.js';
import { extended, type Logical, type LogicalOf, outputOf } from '../plan/logical.js';
import { inputsOf, mapExpressions, mapInputs, perNode } from '../plan/traverse.js';
import { cannotFail } from './predicates.js';
import { columnFacts } from './statistics.js';

function isNeverNull(value: Expression, known: ReadonlySet<number>): boolean {
  if (value.kind === 'column') return known.has(value.column);
  if (value.kind === 'literal') return value.text !== null;
  if (value.kind !== 'call') return value.kind === 'is null';
  const types = value.args.map(({ type }) => type);
  return value.args.every((arg) => isNeverNull(arg, known)) && !exactOverload(value.name, types).nulls;
}

/** The columns that have a value in every row. A plan belongs to one snapshot, so its segments' counts are facts. */
const neverNull: (node: Logical) => ReadonlySet<number> = perNode((node) => new Set(listNeverNull(node)));

function listNeverNull(node: Logical): Iterable<number> {
  const among = (columns: readonly Computed[], input: Logical) =>
    idsOf(columns.filter(({ expression }) => isNeverNull(expression, neverNull(input))));
  switch (node.kind) {
    case 'scan':
      return idsOf(node.columns.filter((_, position) => columnFacts(node.table, position).nullShare === 0));
    case 'shared': {
      const { plan } = node.source;
      return idsOf(node.columns.filter((_, position) => neverNull(plan).has(outputOf(plan)[position].id)));
    }
    case 'project':
      return among(node.columns, node.input);
    case 'aggregate':
      return [...among(node.keys, node.input), ...idsOf(node.aggregates.filter(({ kind }) => kind === 'count'))];
    case 'filter':
    case 'sort':
    case 'limit':
    case 'window':
    case 'expand':
      return neverNull(node.input);
    case 'join':
      return node.type === 'full'
        ? []
        : [...neverNull(node.left), ...(node.type === 'inner' ? neverNull(node.right) : [])];
    default:
      return [];
  }
}

/** Counts of values that are never NULL are all one count of rows. */
function countingRows(node: LogicalOf<'aggregate'>): Logical {
  const counts = node.aggregates.filter(
    ({ kind, argument }) =>
      kind === 'count' && (!argument || (argument.kind === 'column' && neverNull(node.input).has(argument.column))),
  );
  const [first, ...others] = counts;
  if (!counts.some(({ argument }) => argument)) return node;
  const aggregates = [...node.aggregates.filter((each) => !counts.includes(each)), { ...first, argument: null }];
  return extended(
    { ...node, aggregates },
    others.map(({ id }) => ({ id, expression: reference(first) })),
  );
}

/** Drops tests for NULL that cannot hold. That turns the NULL-safe joins of subqueries into plain ones, which are faster. */
export function useNotNull(plan: Logical): Logical {
  const node = mapInputs(plan, useNotNull);
  if (node.kind === 'aggregate') return countingRows(node);
  if (node.kind !== 'filter' && node.kind !== 'join') return node;
  const isKnown = (value: Expression) =>
    cannotFail(value) && inputsOf(node).some((input) => isNeverNull(value, neverNull(input)));
  const simplified = (expression: Expression): Expression => {
    if (expression.kind === 'is null' && isKnown(expression.args[0])) return FALSE;
    const equality = asEquality(expression);
    if (equality?.nullSafe && equality.sides.some(isKnown))
      return { kind: 'coalesce', type: 'boolean', args: [call('=', ...equality.sides), FALSE] };
    return 'args' in expression ? { ...expression, args: expression.args.map(simplified) } : expression;
  };
  return mapExpressions(node, (predicate) => truthOf(simplified(predicate)));
}

import { conjuncts, type Expression, isVolatile } from '../expressions/expression.js';
import type { Logical, LogicalOf } from '../plan/logical.js';
import { mapInputs } from '../plan/traverse.js';

/** The functions whose value in a row depends on no later row. */
const LOOKS_BACK = ['row_number', 'rank', 'dense_rank'];

/** For each comparison, with the column on the left: how far the column stays below the other side. */
const MARGINS: Partial<Record<string, number>> = { '<': 1, '<=': 0, '=': 0 };
const MIRRORED: Partial<Record<string, string>> = { '>': '<', '>=': '<=', '=': '=' };

/** The greatest whole number that a predicate allows in a column, if it compares one with a constant. */
function ceilingOf(predicate: Expression): { id: number; most: number } | undefined {
  if (predicate.kind !== 'call' || predicate.args.length !== 2) return undefined;
  const isMirrored = predicate.args[0].kind === 'literal';
  const [column, constant] = isMirrored ? predicate.args.toReversed() : predicate.args;
  const margin = MARGINS[isMirrored ? (MIRRORED[predicate.name] ?? '') : predicate.name];
  if (margin === undefined || column.kind !== 'column' || constant.kind !== 'literal') return undefined;
  const most = Number(constant.text ?? NaN) - margin;
  return Number.isInteger(most) ? { id: column.column, most: Math.max(1, most) } : undefined;
}

function limitWindow(window: LogicalOf<'window'>, id: number, most: number): Logical {
  const call = window.calls.find((each) => each.id === id);
  if (!call || call.name === 'dense_rank' || !window.calls.every(({ name }) => LOOKS_BACK.includes(name)))
    return window;
  return { ...window, top: Math.min(window.top ?? most, most) };
}

/** A plan of which only the rows with at most `most` in a column are needed. */
function limited(node: Logical, id: number, most: number): Logical {
  switch (node.kind) {
    case 'window':
      return limitWindow(node, id, most);
    case 'sort':
      return node.top === undefined ? { ...node, input: limited(node.input, id, most) } : node;
    case 'project': {
      const source = node.columns.find((column) => column.id === id)?.expression;
      if (source?.kind !== 'column' || node.columns.some(({ expression }) => isVolatile(expression))) return node;
      return { ...node, input: limited(node.input, source.column, most) };
    }
    default:
      return node;
  }
}

/**
 * A filter that keeps row_number() or rank() up to k reads only the first k rows of each partition, and their peers. If
 * no call of that window looks at later rows, those need not be sorted. The filter stays, and makes the exact cut.
 */
export function limitWindows(plan: Logical): Logical {
  const node = mapInputs(plan, limitWindows);
  if (node.kind !== 'filter' || isVolatile(node.predicate)) return node;
  const ceilings = conjuncts(node.predicate).flatMap((predicate) => ceilingOf(predicate) ?? []);
  return { ...node, input: ceilings.reduce((input, { id, most }) => limited(input, id, most), node.input) };
}

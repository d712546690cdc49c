import { columnsOf } from '../expressions/expression.js';
import { idsOf, unchanged } from '../plan/attribute.js';
import { type Logical, outputOf, projected, type Shared } from '../plan/logical.js';
import { columnsRead, inputsOf, mapInputs } from '../plan/traverse.js';
import { expressionsOfCall } from '../plan/window.js';

type Ids = ReadonlySet<number>;

export function keeping(plan: Logical, needed: Ids): Logical {
  const columns = outputOf(plan).filter(({ id }) => needed.has(id));
  return projected(plan, columns.map(unchanged));
}

/** The node without the columns that it computes in vain. */
function trimmed(node: Logical, needed: Ids): Logical {
  const isNeeded = ({ id }: { id: number }) => needed.has(id);
  switch (node.kind) {
    case 'project':
      return { ...node, columns: node.columns.filter(isNeeded) };
    case 'aggregate':
      return { ...node, aggregates: node.aggregates.filter(isNeeded) };
    case 'window': {
      if (node.calls.some(isNeeded)) return { ...node, calls: node.calls.filter(isNeeded) };
      return trimmed(node.input.kind === 'sort' ? node.input.input : node.input, needed);
    }
    case 'append': {
      const wanted = <T>(items: readonly T[]) => items.filter((_, at) => isNeeded(node.columns[at]));
      const branches = node.branches.map(({ plan, ids }) => ({ plan, ids: wanted(ids) }));
      return { ...node, columns: wanted(node.columns), branches };
    }
    default:
      return node;
  }
}

function readBy(node: Logical, needed: Ids): Ids {
  const calls = node.kind === 'window' ? node.calls.flatMap(expressionsOfCall) : [];
  return new Set([...columnsRead(node, needed), ...columnsOf(calls)]);
}

/** What the readers of each shared plan need of it, as that plan's ids. */
function sharedNeeds(plan: Logical, wanted: Ids): Map<Shared, Ids> {
  const needs = new Map<Shared, Ids>();
  const visit = (whole: Logical, needed: Ids): void => {
    const node = trimmed(whole, needed);
    if (node.kind === 'recursive') return;
    if (node.kind !== 'shared') return inputsOf(node).forEach((input) => visit(input, readBy(node, needed)));
    const known = needs.get(node.source);
    const own = outputOf(node.source.plan).filter((_, at) => needed.has(node.columns[at].id));
    const all = new Set([...(known ?? []), ...idsOf(own)]);
    if (all.size === known?.size) return;
    needs.set(node.source, all);
    visit(node.source.plan, all);
  };
  visit(plan, wanted);
  return needs;
}

/** Drops the columns that nothing needs, so that they are not stored, and a change in them is no change. */
export function pruned(plan: Logical, wanted: Ids): Logical {
  const needs = sharedNeeds(plan, wanted);
  const sources = new Map<Shared, Shared>();
  const visit = (whole: Logical, needed: Ids): Logical => {
    const node = trimmed(whole, needed);
    if (node.kind === 'scan' || node.kind === 'recursive') return keeping(node, needed);
    if (node.kind === 'shared') {
      const kept = needs.get(node.source) as Ids;
      const original = outputOf(node.source.plan);
      const keptColumns = original.filter(({ id }) => kept.has(id)).map(unchanged);
      const source = sources.get(node.source) ?? { plan: projected(visit(node.source.plan, kept), keptColumns) };
      sources.set(node.source, source);
      return keeping({ ...node, source, columns: node.columns.filter((_, at) => kept.has(original[at].id)) }, needed);
    }
    const read = readBy(node, needed);
    const isStored =
      node.kind === 'sort' || ((node.kind === 'window' || node.kind === 'aggregate') && node.input.kind !== 'sort');
    return mapInputs(node, (input) => (isStored ? keeping(visit(input, read), read) : visit(input, read)));
  };
  return visit(plan, wanted);
}

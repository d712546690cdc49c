import { LRUCache } from 'lru-cache';
import { isVolatile } from '../../expressions/expression.js';
import type { Computed } from '../../plan/attribute.js';
import { type Logical, type LogicalOf, outputIds } from '../../plan/logical.js';
import type { Bound } from '../../plan/pruning/bounds.js';
import { chooseLeaves } from '../../plan/pruning/choose-leaves.js';
import { segmentsAt } from '../../plan/pruning/choose-segments.js';
import { expressionsOf, inputsOf, mapInputs, perNode } from '../../plan/traverse.js';
import { layoutOf } from '../../storage/partitions/layout.js';
import type { Table } from '../../storage/table.js';
import { scanBounds } from '../scan-bounds.js';
import { columnIn } from '../widening.js';
import { acrossJoin, type Fact, factsOf, keysIn, renamedBound, renamedFacts, withoutCopies } from './row-facts.js';

/** Each pass takes what is known one table further down a chain of tables that follow each other. */
const MOST_PASSES = 6;

/** Of the tables with only some partitions that are kept for one table: their segments and leaves together. */
const KEPT_SIZE = 50_000;

const narrowedTables = new WeakMap<Table, LRUCache<string, Table>>();

/** The same object each time, so that its statistics are worked out once. */
function narrowed(table: Table, leaves: readonly number[]): Table {
  const known = narrowedTables.get(table) ?? new LRUCache<string, Table>({ maxSize: KEPT_SIZE });
  narrowedTables.set(table, known);
  const key = leaves.join();
  const result = known.get(key) ?? { ...table, segments: segmentsAt(table, leaves) };
  known.set(key, result, { size: 20 + result.segments.length + leaves.length });
  return result;
}

export const readsPartitions: (node: Logical) => boolean = perNode((node) =>
  node.kind === 'scan' ? node.table.partitioning !== undefined : inputsOf(node).some(readsPartitions),
);

class Pass {
  hasPruned = false;

  /** No row is needed unless all of `wanted` hold of it. */
  visit(node: Logical, wanted: readonly Fact[]): Logical {
    if (!readsPartitions(node)) return node;
    if (node.kind === 'scan') return this.scan(node, [], wanted);
    const open = expressionsOf(node).some(isVolatile) ? [] : wanted;
    const below = (facts: readonly Fact[]) => mapInputs(node, (input) => this.visit(input, facts));
    const through = (columns: readonly Computed[]) => {
      const sources = new Map(columns.map(({ id, expression }) => [id, columnIn(expression)]));
      return below(renamedFacts(open, (id) => sources.get(id)));
    };
    switch (node.kind) {
      case 'filter':
        if (node.input.kind !== 'scan') return below(open);
        return { ...node, input: this.scan(node.input, scanBounds(node.predicate, node.input.columns), open) };
      case 'project':
        return through(node.columns);
      case 'aggregate':
        return through(node.keys);
      case 'join':
        return node.type === 'full' || isVolatile(node.condition) ? below([]) : this.join(node, open);
      default:
        return below([]);
    }
  }

  private join(node: LogicalOf<'join'>, wanted: readonly Fact[]): Logical {
    const { type, left, right } = node;
    const of = (side: Logical) => {
      const ids = outputIds(side);
      return renamedFacts(wanted, (id) => (ids.has(id) ? id : undefined));
    };
    const [ofLeft, ofRight] = [of(left), type === 'inner' ? of(right) : []];
    const forLeft = type === 'inner' || type === 'semi' ? acrossJoin(node, [...ofRight, ...factsOf(right)], 0) : [];
    const forRight = acrossJoin(node, [...ofLeft, ...factsOf(left)], 1);
    return {
      ...node,
      left: this.visit(left, withoutCopies([...ofLeft, ...forLeft])),
      right: this.visit(right, withoutCopies([...ofRight, ...forRight])),
    };
  }

  /** Of the facts, it keeps those that rule out more partitions. */
  private scan(scan: LogicalOf<'scan'>, own: readonly Bound[], wanted: readonly Fact[]): Logical {
    const { table, columns } = scan;
    let { bounds, followed, leaves } = scan.pruned ?? { bounds: own, followed: [], leaves: chooseLeaves(table, own) };
    const positions = new Map(wanted.length > 0 ? columns.map(({ id }, position) => [id, position]) : []);
    const carried = wanted.flatMap((fact) =>
      'bound' in fact ? renamedBound(fact.bound, (id) => positions.get(id)) : [],
    );
    const attempt = (moreBounds: typeof bounds, moreFollowed: typeof followed) => {
      const fewer = chooseLeaves(table, moreBounds, moreFollowed);
      if (fewer.length < leaves.length) [bounds, followed, leaves] = [moreBounds, moreFollowed, fewer];
    };
    if (carried.length > 0) attempt(withoutCopies([...bounds, ...carried]), followed);
    for (const fact of wanted) {
      const isKey = (key: ReturnType<typeof keysIn>[number]) =>
        'ids' in fact &&
        key.keyOf === fact.keyOf &&
        key.columns.every((at, place) => columns[at].id === fact.ids[place]);
      if ('ids' in fact && keysIn(table).some(isKey)) attempt(bounds, [...followed, fact.followed]);
    }
    if (leaves === scan.pruned?.leaves) return scan;
    const keepsAll = !table.partitioning || leaves.length === layoutOf(table.partitioning).leaves.length;
    this.hasPruned ||= !keepsAll;
    return {
      ...scan,
      table: keepsAll ? table : narrowed(table, leaves),
      pruned: { bounds, followed, leaves, keepsAll },
    };
  }
}

/**
 * Gives each scan of a partitioned table only the partitions that can matter, so that the later rules estimate with those.
 * Besides the scan's own filter, a join drops the rows whose keys break what is known of the other side's. And a row that
 * refers to a parent lies in its parent's partition, so it matches no parent of another.
 */
export function prunePartitions(whole: Logical): Logical {
  let plan = whole;
  for (let passes = 0, goesOn = readsPartitions(plan); goesOn && passes < MOST_PASSES; passes++) {
    const pass = new Pass();
    plan = pass.visit(plan, []);
    goesOn = pass.hasPruned && hasJoin(plan);
  }
  return plan;
}

function hasJoin(node: Logical): boolean {
  return node.kind === 'join' || inputsOf(node).some(hasJoin);
}

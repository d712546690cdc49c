import { asEquality, columnsOf, conjuncts, type Expression, logical } from '../expressions/expression.js';
import { reference } from '../plan/attribute.js';
import { filtered, joined, type Logical, outputIds, outputOf, projected } from '../plan/logical.js';
import { columnsRead, mapInputs } from '../plan/traverse.js';
import { estimateFilter, estimateJoin } from './estimate.js';
import { type Costed, costInput, costJoin, totalCost } from './join-costs.js';
import { JoinGraph, type JoinInput, startsJoinGroup } from './join-graph.js';
import type { JoinKey } from './join-keys.js';
import { storedOrderOf } from './order/known-order.js';
import { isMergeJoin } from './order/merge-join.js';
import { useKnownOrder } from './order/use-known-order.js';

/** Up to this many inputs, every order without a needless cross product is tried. */
const MOST_EXHAUSTIVE = 9;

/** The greedy search takes cubic time, so inputs beyond so many are joined as they are written. */
const MOST_INPUTS = 70;

/** `members` has a bit for each input, and `first` that of the one that streams. */
interface Tree extends Costed {
  readonly members: bigint;
  readonly first: bigint;
  readonly through?: JoinInput['through'];
  readonly build: () => Logical;
  /** What the use of known order will make of it, unless it has a hash join. */
  readonly ordered?: Logical;
}

/** A predicate with the inputs that it reads, and for an equality those that each side reads. */
interface Edge {
  readonly predicate: Expression;
  readonly reads: bigint;
  readonly equality?: { readonly key: JoinKey; readonly reads: readonly bigint[] };
}

const covers = (members: bigint, wanted: bigint) => (members & wanted) === wanted;

/** The join that `over` makes, perhaps under a filter, if it will be a merge join. */
function asMerge(
  left: Logical | undefined,
  right: Logical | undefined,
  keys: readonly JoinKey[],
  over: (left: Logical, right: Logical) => Logical,
): Logical | undefined {
  if (!left || !right || !keys.some(({ sides }) => storedOrderOf(left, sides[0]) && storedOrderOf(right, sides[1])))
    return undefined;
  const plan = useKnownOrder(over(left, right));
  return isMergeJoin(plan.kind === 'filter' ? plan.input : plan) ? plan : undefined;
}

class Search {
  private readonly owners = new Map<number, bigint>();
  private readonly edges: readonly Edge[];
  private readonly ownEdges = new Map<bigint, readonly Edge[]>();
  private readonly leaves: readonly Tree[];

  constructor(
    inputs: readonly JoinInput[],
    private readonly graph: JoinGraph,
    needed: ReadonlySet<number>,
  ) {
    inputs.forEach(({ plan, through }, at) => {
      for (const id of [...outputIds(plan), through?.mark ?? 0]) this.owners.set(id, 1n << BigInt(at));
    });
    this.edges = graph.predicates.map((predicate) => this.edgeOf(predicate));
    this.leaves = inputs.map(({ plan: input, through }, at) => {
      const members = 1n << BigInt(at);
      if (through)
        this.ownEdges.set(
          members,
          conjuncts(through.condition).map((predicate) => this.edgeOf(predicate)),
        );
      const own = this.edges.filter(({ reads }) => (reads === members && !through) || (reads === 0n && at === 0));
      const plan = filtered(
        input,
        own.map(({ predicate }) => predicate),
      );
      return {
        ...costInput(plan, needed),
        members,
        first: members,
        through,
        build: () => plan,
        ordered: useKnownOrder(plan),
      };
    });
  }

  private readsOf(expression: Expression): bigint {
    return [...columnsOf([expression])].reduce((bits, id) => bits | (this.owners.get(id) ?? 0n), 0n);
  }

  private edgeOf(predicate: Expression): Edge {
    const { sides, nullSafe = false } = asEquality(predicate) ?? {};
    const equality = sides && {
      key: { sides: [sides[0], sides[1]] as const, nullSafe },
      reads: sides.map((side) => this.readsOf(side)),
    };
    return { predicate, reads: this.readsOf(predicate), equality };
  }

  /** Of each class's equalities, one that reads the inputs that stream, which can be sifted or merged by it. */
  private onePerClass(edges: readonly Edge[], streams: bigint): readonly Edge[] {
    const rank = ({ reads }: Edge) => Number(reads === streams) + Number((reads & streams) !== 0n);
    const chosen = new Map<object, Edge>();
    for (const edge of edges) {
      const key = this.graph.classOf.get(edge.predicate) ?? edge;
      const rival = chosen.get(key);
      if (!rival || rank(edge) > rank(rival)) chosen.set(key, edge);
    }
    return [...chosen.values()];
  }

  /** `right` as the hash table for `left`. Undefined if they cannot join yet, or only as a cross product not asked for. */
  private join(left: Tree, right: Tree, mayCross: boolean): Tree | undefined {
    const members = left.members | right.members;
    const own = right.through && this.ownEdges.get(right.members);
    if (left.through || own?.some(({ reads }) => !covers(members, reads))) return undefined;
    const crossing = this.edges.filter(
      ({ reads }) =>
        covers(members, reads) && !covers(left.members, reads) && (own !== undefined || !covers(right.members, reads)),
    );
    if (!own && crossing.length === 0 && !mayCross) return undefined;
    const ready = this.onePerClass(crossing, left.first | right.first);
    const keys: JoinKey[] = [];
    const residual: Expression[] = [];
    for (const { predicate, equality } of own ?? ready) {
      const side = equality?.reads.findIndex(
        (reads, at) =>
          reads !== 0n &&
          equality.reads[1 - at] !== 0n &&
          covers(left.members, reads) &&
          covers(right.members, equality.reads[1 - at]),
      );
      if (!equality || side === undefined || side < 0) residual.push(predicate);
      else keys.push({ ...equality.key, sides: [equality.key.sides[side], equality.key.sides[1 - side]] });
    }
    const predicates = ready.map(({ predicate }) => predicate);
    const type = right.through?.type ?? 'inner';
    const result = estimateJoin(type, left, right, keys, residual);
    const over = (first: Logical, second: Logical): Logical =>
      right.through
        ? filtered({ ...right.through, left: first, right: second }, predicates)
        : joined('inner', first, second, logical('and', predicates));
    const ordered = asMerge(left.ordered, right.ordered, keys, over);
    const siftable = keys.filter(({ sides }) => this.readsOf(sides[0]) === left.first);
    const shape = { type, keys, siftable, hasResidual: residual.length > 0, merges: ordered !== undefined, result };
    return {
      ...(own ? estimateFilter(result, predicates) : result),
      members,
      first: left.first,
      ...costJoin(left, right, shape),
      build: () => over(left.build(), right.build()),
      ordered,
    };
  }

  /**
   * The best tree for each set of inputs, from those of its parts. Undefined if some cross product is needed. The best in
   * which the largest input streams is kept too, since sieves from above may make it the better one.
   */
  private exhaustively(trees: readonly Tree[]): Tree | undefined {
    const best = new Array<Tree | undefined>(2 ** trees.length);
    const bestStreaming = [...best];
    const { first: largest } = trees.reduce((a, b) => (b.rows > a.rows ? b : a));
    const cheaper = (tree: Tree, rival = tree) => (totalCost(tree) < totalCost(rival) ? tree : rival);
    trees.forEach((tree, at) => (best[2 ** at] = tree));
    for (let set = 3; set < best.length; set++) {
      for (let part = (set - 1) & set; part > 0; part = (part - 1) & set) {
        const right = best[set ^ part];
        if (!right || !best[part]) continue;
        for (const left of new Set([best[part], bestStreaming[part]])) {
          const tree = left && this.join(left, right, false);
          if (!tree) continue;
          best[set] = cheaper(tree, best[set]);
          if (tree.first === largest) bestStreaming[set] = cheaper(tree, bestStreaming[set]);
        }
      }
    }
    return best.at(-1);
  }

  /** The join with the fewest rows, and of two ways round the cheaper. */
  private smallestJoin(trees: readonly Tree[], mayCross: boolean): Tree | undefined {
    let best: Tree | undefined;
    for (const left of trees) {
      for (const right of trees) {
        const tree = left === right ? undefined : this.join(left, right, mayCross);
        if (
          tree &&
          (!best || (tree.members === best.members ? totalCost(tree) < totalCost(best) : tree.rows < best.rows))
        )
          best = tree;
      }
    }
    return best;
  }

  /** Joins greedily until few enough trees are left, and until they need no cross product. */
  best(): Logical {
    for (let trees = this.leaves; ;) {
      const whole = trees.length <= MOST_EXHAUSTIVE ? this.exhaustively(trees) : undefined;
      if (whole) return whole.build();
      const next = (this.smallestJoin(trees, false) ?? this.smallestJoin(trees, true)) as Tree;
      trees = [...trees.filter(({ members }) => !covers(next.members, members)), next];
    }
  }
}

/**
 * Inner joins commute and associate, so a group of them may run in any order. A left, semi, anti or mark join can move
 * among them too, as long as it has the columns that its condition reads. The order with the least estimated cost wins.
 */
export function orderJoins(plan: Logical): Logical {
  return orderWithin(plan, outputIds(plan));
}

/** `needed` are the columns that those above read. They only weigh on the cost. */
function orderWithin(node: Logical, needed: ReadonlySet<number>): Logical {
  const read = columnsRead(node, needed);
  const below = () => mapInputs(node, (input) => orderWithin(input, read));
  if (node.kind !== 'join' || !startsJoinGroup(node)) return below();
  const graph = new JoinGraph(node);
  const { inputs, predicates, renamed } = graph;
  if (inputs.length > MOST_INPUTS) return below();
  const values = [...read].flatMap((id) => renamed.get(id) ?? []);
  const carried = new Set([
    ...read,
    ...columnsOf([...values, ...predicates, ...inputs.flatMap(({ through }) => through?.condition ?? [])]),
  ]);
  const ordered = inputs.map((input) => ({ ...input, plan: orderWithin(input.plan, carried) }));
  const plan = new Search(ordered, graph, carried).best();
  if (renamed.size === 0) return plan;
  return projected(
    plan,
    outputOf(node).map((column) => ({ id: column.id, expression: renamed.get(column.id) ?? reference(column) })),
  );
}

import { idsOf, unchanged } from '../plan/attribute.js';
import { type Logical, type LogicalOf, outputOf, share } from '../plan/logical.js';
import { transformUp } from '../plan/traverse.js';
import { stacked } from '../sql/aggregates/grouping.js';
import { type Lookups, productOf, sideKeys, soughtOf, valuesOf } from './lookups.js';
import { DIFF, signed } from './signed-rows.js';

type Join = LogicalOf<'join'>;
type Scan = LogicalOf<'scan'>;

/** The tables around one write. Each answer has the scan's ids. */
export interface TableStates {
  before(scan: Scan): Logical;
  after(scan: Scan): Logical;
  /** Undefined if its rows are the same. */
  change(scan: Scan): Logical | undefined;
}

function union(terms: readonly (Logical | undefined)[], node: Logical): Logical | undefined {
  const present = terms.filter((term) => term !== undefined);
  return present.length === 0 ? undefined : stacked(present, [...outputOf(node), DIFF]);
}

/** Derives, from the changes of tables, a plan for the change of a plan that lies between a view's stages. */
export class ChangePlans {
  constructor(
    private readonly tables: TableStates,
    readonly lookups: Lookups,
  ) {}

  at(moment: 'before' | 'after', plan: Logical): Logical {
    return transformUp(plan, (node) => (node.kind === 'scan' ? this.tables[moment](node) : node));
  }

  /** Not consolidated. Undefined if none of its tables has changed. */
  changeOf(node: Logical): Logical | undefined {
    switch (node.kind) {
      case 'scan':
        return this.tables.change(node);
      case 'values':
        return undefined;
      case 'filter':
      case 'limit':
      case 'expand':
      case 'project': {
        const input = this.changeOf(node.input);
        if (!input) return undefined;
        return node.kind === 'project'
          ? { ...node, input, columns: [...node.columns, unchanged(DIFF)] }
          : { ...node, input };
      }
      case 'append': {
        const branches = node.branches.flatMap(({ plan, ids }) => {
          const change = this.changeOf(plan);
          return change ? [{ plan: change, ids: [...ids, ...idsOf([DIFF])] }] : [];
        });
        return branches.length > 0 ? { ...node, columns: [...node.columns, DIFF], branches } : undefined;
      }
      case 'join':
        return union(node.type === 'inner' ? this.productTerms(node) : this.leftTerms(node), node);
      default:
        throw new Error(`a ${node.kind} is not between stages`);
    }
  }

  /** The inputs change one after the other: each meets those before it as they are now, and the rest as they were. */
  private productTerms(join: Join): (Logical | undefined)[] {
    const { inputs, predicates } = productOf(join);
    return inputs.map((input, turn) => {
      const change = this.changeOf(input);
      if (!change) return undefined;
      const others = inputs.flatMap((other, at) => (at === turn ? [] : this.at(at < turn ? 'after' : 'before', other)));
      return this.lookups.outward(change, { inputs: others, predicates });
    });
  }

  /**
   * These joins treat each left row by itself, so the left side changes first, against the right as it was. Then the
   * right side changes, for the left rows that share its keys. A left join is an inner and an anti join.
   */
  private leftTerms(join: Join): (Logical | undefined)[] {
    const { lookups } = this;
    const [left, changed] = [join.left, join.right].map((side) => this.changeOf(side));
    const own = left && lookups.join({ ...join, left, right: this.at('before', join.right) });
    if (!changed) return [own];
    const right = share(changed);
    const present = this.at('after', join.left);
    const touched = share(lookups.restricted(present, sideKeys(join, 0), soughtOf(right, valuesOf(sideKeys(join, 1)))));
    const type = join.type === 'left' ? 'anti' : join.type;
    const tested = (moment: 'before' | 'after') =>
      lookups.join({ ...join, type, left: touched, right: this.at(moment, join.right) });
    const pairs =
      join.type === 'left' ? lookups.join({ ...join, type: 'inner', left: right, right: present }) : undefined;
    return [own, pairs, signed(tested('before'), -1), signed(tested('after'), 1)];
  }
}

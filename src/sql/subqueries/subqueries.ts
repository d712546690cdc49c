import { columnRef, columnsOf, conjuncts, type Expression, TRUE } from '../../expressions/expression.js';
import { truthOf } from '../../expressions/truth.js';
import { idsOf, newId } from '../../plan/attribute.js';
import { filtered, type Logical, type LogicalOf, outputIds, outputOf } from '../../plan/logical.js';
import { freeColumns, mapOuterReferences, withinLimits } from '../../plan/traverse.js';

interface BoundSubquery {
  /** Of its first column. */
  readonly name: string | undefined;
  readonly expressions: readonly Expression[];
  readonly isVolatile: boolean;
}

type Pending = Omit<LogicalOf<'apply'>, 'kind' | 'left'>;

function madeBy({ right, mark }: Pending): number[] {
  return mark === undefined ? idsOf(outputOf(right)) : [mark];
}

function readBy({ right, condition, guard = TRUE }: Pending): number[] {
  const own = outputIds(right);
  return [...freeColumns(right), ...columnsOf([condition, guard])].filter((id) => !own.has(id));
}

/**
 * The subqueries in the expressions of one SELECT. An expression reads a subquery's result as a column, and the subquery
 * is applied to the rows when that column is first needed.
 */
export class Subqueries {
  private pending: Pending[] = [];
  private readonly known = new Map<string, BoundSubquery>();

  /** Subqueries that are written alike give the same expressions, so that GROUP BY can match them. */
  once(key: string, bind: () => BoundSubquery): BoundSubquery {
    const subquery = this.known.get(key) ?? bind();
    if (!subquery.isVolatile) this.known.set(key, subquery);
    return subquery;
  }

  /** Makes the columns of a plan with at most one row readable. They are NULL if it has none. */
  beside(right: Logical, guard: Expression | undefined): void {
    this.pending.push({ type: 'left', right, condition: TRUE, guard });
  }

  /** Whether the plan has a row that meets the condition. */
  exists(right: Logical, condition: Expression, guard: Expression | undefined): Expression {
    const mark = newId();
    this.pending.push({ type: 'mark', right, condition, mark, guard });
    return columnRef(mark, 'boolean');
  }

  private neededBy(expressions: readonly Expression[]): { needed: Pending[]; columns: Set<number> } {
    const columns = columnsOf(expressions);
    const needed = this.pending.toReversed().filter((subquery) => {
      if (!madeBy(subquery).some((id) => columns.has(id))) return false;
      for (const id of readBy(subquery)) columns.add(id);
      return true;
    });
    return { needed: needed.reverse(), columns };
  }

  /** The columns that the expressions read, themselves or in their subqueries. */
  columnsRead(expressions: readonly Expression[]): Set<number> {
    return this.neededBy(expressions).columns;
  }

  areUsedBy(expressions: readonly Expression[]): boolean {
    return this.neededBy(expressions).needed.length > 0;
  }

  /** Applies the subqueries that the expressions need, unless the input has their results already. */
  attach(input: Logical, expressions: readonly Expression[]): Logical {
    let plan = input;
    for (const subquery of this.neededBy(expressions).needed) {
      if (!outputIds(plan).has(madeBy(subquery)[0])) plan = withinLimits({ kind: 'apply', left: plan, ...subquery });
    }
    return plan;
  }

  /** Keeps the rows that pass. Conjuncts without subqueries go first, so that subqueries run for fewer rows. */
  filter(input: Logical, predicate: Expression): Logical {
    const parts = conjuncts(truthOf(predicate));
    const later = parts.filter((part) => this.areUsedBy([part]));
    const first = filtered(
      input,
      parts.filter((part) => !later.includes(part)),
    );
    return later.reduce((plan, part) => filtered(this.attach(plan, [part]), [part]), first);
  }

  /** Changes how the subqueries that the expressions need read the columns `ids` of the rows. */
  redirect(
    expressions: readonly Expression[],
    ids: ReadonlySet<number>,
    change: (expression: Expression) => Expression,
  ): void {
    const { needed } = this.neededBy(expressions.map(change));
    this.pending = this.pending.map((subquery) => {
      if (!needed.includes(subquery)) return subquery;
      const { right, condition, guard } = subquery;
      return {
        ...subquery,
        right: mapOuterReferences(right, ids, change),
        condition: change(condition),
        guard: guard && change(guard),
      };
    });
  }
}

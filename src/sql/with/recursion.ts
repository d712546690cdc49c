import type * as pg from 'libpg-query';
import { type Expression, FALSE, TRUE } from '../../expressions/expression.js';
import { type Attribute, idsOf, newId, reference, renumbered, unchanged } from '../../plan/attribute.js';
import { extended, filtered, joined, type Logical, type Query } from '../../plan/logical.js';
import { workingTables } from '../../plan/traverse.js';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import { distinctRows, groupedBy, stacked } from '../aggregates/grouping.js';
import type { BoundQuery, Recursion } from '../clause.js';
import { refuse } from '../parse.js';
import { alignSides } from '../select/set-operations.js';
import { checkJoins } from './recursion-rules.js';

/** A WITH RECURSIVE query while it is bound: its first term, then a second that may read the rows of the round before. */
export class RecursiveQuery implements Recursion {
  private readonly table = newId();
  private first: Query['columns'] | undefined;
  private isRead = false;
  /** With UNION, the working table has all rows so far, and this column tells those of the last round. */
  private readonly isNew: Attribute = { id: newId(), type: 'boolean' };

  constructor(
    private readonly name: string,
    private readonly statement: pg.SelectStmt,
  ) {}

  start({ columns }: BoundQuery): void {
    this.first = columns;
  }

  private workingTable(columns: readonly Attribute[]): Logical {
    return { kind: 'working', table: this.table, columns };
  }

  /** The reference of the query to itself. */
  read(): Query {
    const { name, first, statement } = this;
    if (!first || this.isRead) {
      const fault = first ? 'must not appear more than once' : 'must be in the second term of a UNION';
      throw sqlError('invalid_recursion', `recursive reference to query ${quoted(name)} ${fault}`);
    }
    refuse({
      'ORDER BY in a recursive query': statement.sortClause,
      'LIMIT or OFFSET in a recursive query': statement.limitCount ?? statement.limitOffset,
    });
    this.isRead = true;
    const columns = first.map(renumbered);
    if (statement.all) return { plan: this.workingTable(columns), columns };
    const isNew = renumbered(this.isNew);
    return { plan: filtered(this.workingTable([...columns, isNew]), [reference(isNew)]), columns };
  }

  finish(first: BoundQuery, second: BoundQuery, all: boolean): Query | undefined {
    if (!this.isRead) return undefined;
    checkJoins(second.plan, this.table);
    // A round is finished before its rows are returned, and this one might have no end.
    if (workingTables(second.plan).size > 1) throw unsupported('a recursive term that reads an outer recursive query');
    const { plans, columns } = alignSides({ ...first, untyped: undefined }, second, 'UNION');
    const changed = columns.findIndex(({ type }, at) => type !== first.columns[at].type);
    if (changed >= 0) {
      const types = `${first.columns[changed].type} in non-recursive term but type ${columns[changed].type} overall`;
      throw sqlError(
        'datatype_mismatch',
        `recursive query ${quoted(this.name)} column ${changed + 1} has type ${types}`,
        {
          hint: 'Cast the output of the non-recursive term to the correct type.',
        },
      );
    }
    return { plan: all ? this.recursion(plans, columns) : this.withoutRepeats(plans, columns), columns };
  }

  private recursion(plans: readonly Logical[], columns: readonly Attribute[]): Logical {
    return {
      kind: 'recursive',
      table: this.table,
      columns,
      branches: plans.map((plan) => ({ plan, ids: idsOf(columns) })),
    };
  }

  /** Each round groups its rows with all earlier ones. Those are carried along for as long as a round adds some. */
  private withoutRepeats([initial, step]: readonly Logical[], columns: readonly Attribute[]): Logical {
    const { isNew } = this;
    const flagged = (plan: Logical, value: Expression) => extended(plan, [{ id: isNew.id, expression: value }]);
    const all = [...columns, isNew];
    const probe = all.map(renumbered);
    const anyNew: Logical = {
      kind: 'limit',
      input: filtered(this.workingTable(probe), [reference(probe[columns.length])]),
      offset: 0,
      count: 1,
    };
    const rows = joined('semi', stacked([flagged(this.workingTable(all), FALSE), flagged(step, TRUE)], all), anyNew);
    const merged = groupedBy(rows, columns.map(unchanged), [{ ...isNew, kind: 'min', argument: reference(isNew) }]);
    return filtered(this.recursion([flagged(distinctRows(initial), TRUE), merged], all), [reference(isNew)]);
  }
}

import type { Expression } from '../../../expressions/expression.js';
import { type Computed, computed } from '../../../plan/attribute.js';
import { type Logical, projected, type Query, queryOf, type ResultColumn } from '../../../plan/logical.js';
import { withinLimits } from '../../../plan/traverse.js';
import type { Table } from '../../../storage/table.js';
import type { Numbered } from './defaults.js';

/** For ON CONFLICT, whose query has one row for each that is proposed. */
export interface Conflicts<Value> {
  readonly proposed: readonly Value[];
  /** False if an older row stops this one. */
  readonly mayAct: Value;
  /** For each arbiter, the number of the first proposed row with this key, or NULL if the key has a NULL. */
  readonly rivals: readonly Value[];
  readonly updates: boolean;
}

/** What each row of a change's query says. The values are expressions while binding, and then positions in the query. */
export interface Effects<Value> {
  /** The row to insert, with every column of the table. */
  readonly inserted?: readonly Value[];
  /** The id of the row to delete. Under ON CONFLICT it is NULL where there is none. */
  readonly deleted?: Value;
  readonly returned?: readonly Value[];
  readonly conflicts?: Conflicts<Value>;
}

/** An INSERT, UPDATE or DELETE, as a query for the rows to insert and delete. */
export interface RowChange {
  readonly command: 'INSERT' | 'UPDATE' | 'DELETE';
  readonly table: Table;
  readonly query: Query;
  readonly effects: Effects<number>;
  readonly returning?: readonly ResultColumn[];
  /** The positions of the columns that an UPDATE sets. */
  readonly assigned?: readonly number[];
  readonly numbered?: Numbered;
}

export function queryOfEffects(input: Logical, effects: Effects<Expression>): Pick<RowChange, 'query' | 'effects'> {
  const { conflicts } = effects;
  const columns: Computed[] = [];
  const places = new Map<Expression, number>();
  const place = (expression: Expression) => {
    const at = places.get(expression) ?? columns.push(computed(expression)) - 1;
    places.set(expression, at);
    return at;
  };
  return {
    effects: {
      inserted: effects.inserted?.map(place),
      deleted: effects.deleted && place(effects.deleted),
      returned: effects.returned?.map(place),
      conflicts: conflicts && {
        ...conflicts,
        proposed: conflicts.proposed.map(place),
        mayAct: place(conflicts.mayAct),
        rivals: conflicts.rivals.map(place),
      },
    },
    query: queryOf(withinLimits(projected(input, columns))),
  };
}

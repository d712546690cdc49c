import type * as pg from 'libpg-query';
import { type Expression, expressionKey } from '../../expressions/expression.js';
import { castName } from '../../functions/casts.js';
import { type Computed, computed } from '../../plan/attribute.js';
import { quoted, sqlError } from '../../types/errors.js';
import type { Assignment } from '../clause.js';
import { locationOf, namesOf, required } from '../parse.js';
import { starColumns } from '../scalars/bind-column.js';
import type { Binder } from '../scalars/binder.js';
import { defaultColumnName } from '../scalars/column-names.js';
import type { ScopeColumn } from '../scope.js';
import { canCoerce, settled } from '../typing/coercion.js';

export interface Target extends Computed {
  readonly name: string;
  /** The literal that it is, if nothing has given that a type. */
  readonly untyped?: Expression;
}

/** The select list, and the clauses that may refer to its items by name or number. */
export class SelectList {
  readonly targets: Target[] = [];
  /** What ORDER BY and DISTINCT ON need besides the targets. */
  readonly hidden: Computed[] = [];
  readonly keys: Computed[] = [];
  /** The targets that GROUP BY names or numbers. */
  private readonly grouped = new Set<Target>();

  constructor(private readonly binder: Binder) {}

  addColumns(columns: readonly ScopeColumn[]): void {
    for (const { name, expression } of columns) this.targets.push({ ...computed(expression), name });
  }

  addTarget({ name, val }: pg.ResTarget, assign?: Assignment): void {
    const node = required(val);
    const star = starColumns(this.binder.clause, node);
    if (star) return this.addColumns(star);
    const bound = this.binder.bind(node);
    const untyped = bound.type === 'unknown' ? bound : undefined;
    const expression = assign && untyped ? assign(bound, this.targets.length) : settled(bound);
    this.targets.push({ ...computed(expression), name: name ?? defaultColumnName(node), untyped });
  }

  /** The target that an item names or numbers. In GROUP BY, an input column's name wins. */
  private referenced(node: pg.Node, clause: string): Target | undefined {
    if ('A_Const' in node) {
      if (!node.A_Const.ival) throw sqlError('syntax_error', `non-integer constant in ${clause}`);
      const position = node.A_Const.ival.ival ?? 0;
      if (position >= 1 && position <= this.targets.length) return this.targets[position - 1];
      throw sqlError('invalid_column_reference', `${clause} position ${position} is not in select list`);
    }
    const names = 'ColumnRef' in node ? namesOf(node.ColumnRef.fields) : [];
    if (names.length !== 1 || (clause === 'GROUP BY' && this.binder.clause.scope.has(names[0]))) return undefined;
    const named = this.targets.filter(({ name }) => name === names[0]);
    if (new Set(named.map(({ expression }) => expressionKey(expression))).size <= 1) return named.at(0);
    throw sqlError('ambiguous_column', `${clause} ${quoted(names[0])} is ambiguous`);
  }

  /** The column of `known` that has this expression, or else a new one in `list`. */
  private static columnFor(expression: Expression, known: readonly Computed[], list: Computed[]): Computed {
    const key = expressionKey(expression);
    return (
      known.find((column) => expressionKey(column.expression) === key) ?? list[list.push(computed(expression)) - 1]
    );
  }

  groupKey(node: pg.Node): Computed {
    const { surroundings, subqueries, aggregation, windowing } = this.binder.clause;
    return surroundings.binding.nested(locationOf(node), () => {
      const binder = this.binder.within({ name: 'GROUP BY' });
      const target = this.referenced(node, 'GROUP BY');
      if (target) this.grouped.add(target);
      const expression = target?.expression ?? settled(binder.bind(node));
      for (const id of subqueries.columnsRead([expression])) {
        if (aggregation?.has(id)) throw sqlError('grouping_error', 'aggregate functions are not allowed in GROUP BY');
        if (windowing?.has(id)) throw sqlError('windowing_error', 'window functions are not allowed in GROUP BY');
      }
      return SelectList.columnFor(expression, this.keys, this.keys);
    });
  }

  /** Whether one value is a key twice, as two targets or once widened. Its other uses could then be taken for either. */
  get repeatsKey(): boolean {
    const keysOf = (columns: readonly Computed[]) =>
      new Set(columns.map(({ expression }) => expressionKey(expression)));
    const named = [...this.grouped].filter(
      ({ expression }) => expression.kind !== 'literal' || expression.text !== null,
    );
    const all = keysOf(this.keys);
    const widensKey = ({ expression: key }: Computed) =>
      key.kind === 'call' &&
      key.name === castName(key.type) &&
      canCoerce(key.args[0].type, key.type) &&
      all.has(expressionKey(key.args[0]));
    return keysOf(named).size < named.length || this.keys.some(widensKey);
  }

  /** The column for an item of ORDER BY or DISTINCT ON. */
  column(node: pg.Node, clause: string): Computed {
    return this.binder.clause.surroundings.binding.nested(locationOf(node), () => {
      const expression = this.referenced(node, clause)?.expression ?? settled(this.binder.bind(node));
      return SelectList.columnFor(expression, [...this.targets, ...this.hidden], this.hidden);
    });
  }
}

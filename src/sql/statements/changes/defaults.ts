import { call, type Expression, isVolatile, literal } from '../../../expressions/expression.js';
import { reference } from '../../../plan/attribute.js';
import type { Logical } from '../../../plan/logical.js';
import { numbering } from '../../../plan/window.js';
import { nextNumber, type Table, type TableColumn } from '../../../storage/table.js';
import { whole } from '../../../types/decimal.js';
import { quoted, sqlError } from '../../../types/errors.js';
import type { Binding } from '../../binding.js';
import { bindDefault } from '../../definitions/stored-expressions.js';
import { windowOver } from '../../select/ordering.js';
import { assignTo } from '../assignments.js';

/** How many numbers of its counter a statement uses, by column: so many, or one for each row of its query. */
export type Numbered = ReadonlyMap<TableColumn, number | 'each row'>;

export function generatedAlways({ name }: TableColumn, hint?: string) {
  const message = `column ${quoted(name)} is GENERATED ALWAYS, so its value can only be DEFAULT`;
  return sqlError('generated_always', message, { hint });
}

const bigint = (value: bigint) => literal(whole(value), 'bigint');

/** What DEFAULT stands for in one statement. A counter's numbers are written into the plan, and taken when it runs. */
export class Defaults {
  readonly numbered = new Map<TableColumn, number | 'each row'>();
  private readonly position = numbering('row_number');
  private readonly known = new Map<TableColumn, Expression>();

  constructor(
    private readonly binding: Binding,
    private readonly table: Table,
  ) {}

  /** For one value in a VALUES list. */
  ofCell(column: TableColumn): Expression {
    const { counter } = column;
    if (!counter) return this.stored(column);
    const used = Number(this.numbered.get(column) ?? 0);
    this.numbered.set(column, used + 1);
    const number = nextNumber(this.table, counter) + BigInt(counter.increment) * BigInt(used);
    // Taking a number out of bounds fails before the plan runs.
    const isWithin = number >= BigInt(counter.min) && number <= BigInt(counter.max);
    return assignTo(column, bigint(isWithin ? number : 0n));
  }

  /** For each row of a plan that has been through `numbering`. */
  ofRows(column: TableColumn): Expression {
    const { counter } = column;
    if (!counter) return this.stored(column);
    this.numbered.set(column, 'each row');
    const steps = call('*', call('-', reference(this.position), bigint(1n)), bigint(BigInt(counter.increment)));
    return assignTo(column, call('+', bigint(nextNumber(this.table, counter)), steps));
  }

  numbering(rows: Logical): Logical {
    return [...this.numbered.values()].includes('each row') ? windowOver(rows, [], [], [this.position]) : rows;
  }

  private stored(column: TableColumn): Expression {
    const value = this.known.get(column) ?? bindDefault(this.binding, column);
    if (!isVolatile(value)) this.known.set(column, value);
    return value;
  }
}

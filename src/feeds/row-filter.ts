import { call, columnRef, type Expression, logical, substitute } from '../expressions/expression.js';
import { evaluate } from '../expressions/kernel.js';
import { selectRows } from '../expressions/select.js';
import { type Attribute, reference } from '../plan/attribute.js';
import { comparable } from '../sql/typing/comparable.js';
import { resolveOperator } from '../sql/typing/overloads.js';
import { parameterLiteral } from '../sql/typing/parameters.js';
import type { Table } from '../storage/table.js';
import { quoted, sqlError } from '../types/errors.js';
import { meantName } from '../types/loose-name.js';
import { type Batch, batchOf, gatherBatch } from '../vector/batch.js';
import { hashRows } from '../vector/hash.js';

/** A column's name and the text of the value that it must have. */
export type Wanted = readonly [column: string, value: string];

/** `key` reads a column by its position, and `value` is a constant. */
export interface Match {
  readonly wanted: Wanted;
  readonly key: Expression;
  readonly value: Expression;
}

export function bindMatches({ name, columns }: Table, where: readonly Wanted[]): Match[] {
  return where.map((wanted) => {
    const meant = meantName(wanted[0], columns);
    const position = columns.findIndex((column) => column.name === meant);
    if (position < 0)
      throw sqlError('undefined_column', `column ${quoted(meant)} of relation ${quoted(name)} does not exist`);
    const operands = [columnRef(position, columns[position].type.name), parameterLiteral(wanted[1])];
    const [key, value] = resolveOperator('=', operands).args.map(comparable);
    return { wanted, key, value };
  });
}

function equalities(matches: readonly Match[]): Expression[] {
  return matches.map(({ key, value }) => call('=', key, value));
}

export function conditionsOn(columns: readonly Attribute[], matches: readonly Match[]): Expression[] {
  const references = new Map(columns.map((column, position) => [position, reference(column)]));
  return equalities(matches).map((equality) => substitute(equality, references));
}

function hashesOf(keys: readonly Expression[], rows: Batch): Int32Array {
  const columns = keys.map((key) => evaluate(key, rows));
  return hashRows(columns, rows.length);
}

/** Matches rows that many readers share. */
export class RowFilter {
  /** The same for filters on the same columns. */
  readonly keysText: string;
  /** Of the values that it wants. */
  readonly hash: number;
  private readonly predicate: Expression;
  private readonly keys: readonly Expression[];

  constructor(matches: readonly Match[]) {
    const values = matches.map(({ value }) => value);
    this.predicate = logical('and', equalities(matches));
    this.keys = matches.map(({ key }) => key);
    this.keysText = JSON.stringify(this.keys);
    [this.hash] = hashesOf(values, batchOf([], 1));
  }

  hashesIn(rows: Batch): Set<number> {
    return new Set(rows.length > 0 ? hashesOf(this.keys, rows) : []);
  }

  matching(rows: Batch): Batch {
    return this.keys.length === 0 || rows.length === 0 ? rows : gatherBatch(rows, selectRows(this.predicate, rows));
  }
}

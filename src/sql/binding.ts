import { randomInt } from 'node:crypto';
import type { RangeVar } from 'libpg-query';
import type { Snapshot } from '../storage/snapshot.js';
import { type Decimal, whole } from '../types/decimal.js';
import { type Condition, DogearError, limitError, quoted, sqlError } from '../types/errors.js';
import { LIMITS } from '../types/limits.js';
import type { Scope } from './scope.js';

/** What is written into a plan so that `now()` and `random()` give the same values wherever it runs. */
export interface Circumstances {
  readonly now: Decimal;
  readonly seed: number;
}

export function presentCircumstances(): Circumstances {
  return { now: whole(Date.now() * 1000), seed: randomInt(2 ** 47) };
}

/** A parameter as PostgreSQL's text or as the text of a JSON value. Its use in the query gives it a type. */
export type Parameter = string | null | { readonly json: string };

/** What binding the statements of one SQL text shares. */
export class Binding {
  /** Hears the names of each table, subquery or function in a FROM clause. */
  onFromItem: ((scope: Scope) => void) | undefined;
  private randoms = 0;
  private depth = 0;
  private tables = 0;
  private highestParameter = 0;

  constructor(
    public snapshot: Snapshot,
    private readonly sql: string,
    private readonly parameters: readonly Parameter[],
    readonly circumstances: Circumstances,
  ) {}

  /** Each call of random() in the text has a seed of its own. */
  newSeed(): number {
    return this.circumstances.seed + ++this.randoms;
  }

  parameter(number: number): Parameter {
    if (number < 1 || number > this.parameters.length) {
      throw sqlError('undefined_parameter', `there is no parameter $${number}`, {
        hint: `"params" has ${this.parameters.length} values.`,
      });
    }
    this.highestParameter = Math.max(this.highestParameter, number);
    return this.parameters[number - 1];
  }

  checkParametersUsed(): void {
    if (this.parameters.length <= this.highestParameter) return;
    const message = `"params" has ${this.parameters.length} values, but the SQL uses ${this.highestParameter}`;
    throw sqlError('protocol_violation', message);
  }

  startStatement(): void {
    this.tables = 0;
  }

  countTable(): void {
    if (++this.tables <= LIMITS.tablesPerQuery) return;
    throw limitError(
      'statement_too_complex',
      `a query may read at most ${LIMITS.tablesPerQuery} tables and subqueries`,
    );
  }

  /** Binds a nested part of the statement. An error with no position gets that of `location`, a byte of the text. */
  nested<T>(location: number | undefined, bind: () => T): T {
    try {
      if (++this.depth > LIMITS.sqlDepth) {
        throw limitError('statement_too_complex', `the statement is nested more than ${LIMITS.sqlDepth} levels deep`);
      }
      return bind();
    } catch (error) {
      if (!(error instanceof DogearError) || error.details.position || location === undefined || location < 0)
        throw error;
      const position = Array.from(Buffer.from(this.sql).toString('utf8', 0, location)).length + 1;
      throw new DogearError(error.code, error.message, { ...error.details, position });
    } finally {
      this.depth--;
    }
  }
}

/** All tables are in the schema `public`. To a query, one in another schema is simply a missing table. */
export function tableName(
  { catalogname, schemaname, relname = '' }: RangeVar,
  condition: Condition = 'invalid_schema_name',
): string {
  if (catalogname === undefined && (schemaname ?? 'public') === 'public') return relname;
  throw sqlError(condition, `schema ${quoted([catalogname, schemaname].filter(Boolean).join('.'))} does not exist`);
}

import { randomInt } from 'node:crypto';
import type { Query } from '../plan/logical.js';
import type { Snapshot } from '../storage/snapshot.js';
import type { Table } from '../storage/table.js';
import type { View, ViewSource } from '../storage/view.js';
import { type Decimal, whole } from '../types/decimal.js';
import { DogearError, limitError, quoted, sqlError } from '../types/errors.js';
import { LIMITS } from '../types/limits.js';
import { meantName } from '../types/loose-name.js';
import { type StoredRead, ViewNeeds } from './from/stored-reads.js';
import type { Scope, ScopeColumn } from './scope.js';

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

/** What a statement has looked at, through views too. */
export interface Reads {
  /** Of tables and views. */
  readonly names: Set<string>;
  /** Whether it read information_schema. */
  catalog: boolean;
}

/** What binding the statements of one SQL text shares. */
export class Binding {
  /** Hears the names of each table, subquery or function in a FROM clause. */
  onFromItem: ((scope: Scope) => void) | undefined;
  reads: Reads = { names: new Set(), catalog: false };
  storedReads: StoredRead[] = [];
  /** Set while the query of a new view is bound. */
  viewNeeds: ViewNeeds | undefined;
  private randoms = 0;
  /** The names that files gave to columns of the tables that the statement reads. */
  private readonly fileNames = new Set<string>();
  private depth = 0;
  private tables = 0;
  private highestParameter = 0;
  /** The views whose queries are being bound, from the outermost in. */
  private readonly views: View[] = [];
  private viewBytes = 0;

  constructor(
    public snapshot: Snapshot,
    readonly sql: string,
    private readonly parameters: readonly Parameter[],
    readonly circumstances: Circumstances,
  ) {}

  /** Each call of random() in the text has a seed of its own. */
  newSeed(): number {
    return this.circumstances.seed + ++this.randoms;
  }

  parameter(number: number): Parameter {
    if (this.viewNeeds) throw sqlError('undefined_parameter', 'a view cannot have parameters');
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
    this.fileNames.clear();
    this.tables = this.viewBytes = 0;
    this.storedReads = [];
    this.reads = { names: new Set(), catalog: false };
  }

  /** What a name stands for, if it is in the query of a view. */
  viewSource(written: string): ViewSource | undefined {
    return this.views.at(-1)?.sources.find((source) => source.written === written);
  }

  noteRead(read: StoredRead): void {
    this.reads.names.add(read.name);
    this.storedReads.push(read);
    if (this.views.length === 0) this.viewNeeds?.reads.push(read);
  }

  noteFileNames({ columns }: Pick<Table, 'columns'> | ViewSource): void {
    for (const { name, fromFile } of columns) if (fromFile) this.fileNames.add(name);
  }

  /** Where PostgreSQL would find no such column, one that a file named may be meant: `"First Name"` for `first_name`. */
  meantName(written: string, scopes: readonly Scope[], table?: string): string {
    if (this.fileNames.size === 0) return written;
    const columns = scopes.flatMap((scope) => scope.star(table));
    return meantName(
      written,
      columns.map(({ name }) => ({ name, fromFile: this.fileNames.has(name) })),
    );
  }

  /** Notes columns that the text names, itself or by a star. */
  noteUsed<Columns extends readonly ScopeColumn[]>(columns: Columns): Columns {
    for (const { expression } of columns) this.viewNeeds?.use(expression);
    return columns;
  }

  definingView(bind: () => Query): { query: Query; sources: ViewSource[] } {
    const needs = (this.viewNeeds = new ViewNeeds());
    try {
      return { query: bind(), sources: needs.sources };
    } finally {
      this.viewNeeds = undefined;
    }
  }

  withinView(view: View, bind: () => Query): Query {
    if (this.views.includes(view))
      throw sqlError('invalid_object_definition', `view ${quoted(view.name)} reads itself`);
    if ((this.viewBytes += Buffer.byteLength(view.sql)) > LIMITS.sqlBytes) {
      const message = `the views that a statement reads may have at most ${LIMITS.sqlBytes} bytes of SQL in all`;
      throw limitError('statement_too_complex', message);
    }
    this.views.push(view);
    for (const source of view.sources) this.noteFileNames(source);
    try {
      return bind();
    } finally {
      this.views.pop();
    }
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
      // Inside a view, locations are those of another text.
      const isPlaced = location !== undefined && location >= 0 && this.views.length === 0;
      if (!(error instanceof DogearError) || error.details.position || !isPlaced) throw error;
      const position = Array.from(Buffer.from(this.sql).toString('utf8', 0, location)).length + 1;
      throw new DogearError(error.code, error.message, { ...error.details, position });
    } finally {
      this.depth--;
    }
  }
}

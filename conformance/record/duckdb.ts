import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import type { TpcTable } from '../read/tpc.js';
import type { Expectation, Result } from '../transcript.js';
import { expectationOf } from './ties.js';

/** DuckDB, set to divide integers and to sort NULL as PostgreSQL does. */
export class DuckDb {
  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly connection: DuckDBConnection,
  ) {}

  static async open(file?: string, settings?: Record<string, string>): Promise<DuckDb> {
    const instance = await DuckDBInstance.create(file, settings);
    const connection = await instance.connect();
    await connection.run("SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc'");
    return new DuckDb(instance, connection);
  }

  async load(tables: readonly TpcTable[]): Promise<void> {
    for (const { name, sql, csv } of tables) {
      await this.connection.run(sql);
      await this.connection.run(
        `INSERT INTO ${name} SELECT * FROM read_csv($1, all_varchar = true, allow_quoted_nulls = false)`,
        [csv.file],
      );
    }
  }

  /** The whole answer, still in DuckDB's own vectors. */
  read(sql: string) {
    // TPC-DS query 90 names a subquery AT, a word that DuckDB reserves.
    return this.connection.runAndReadAll(sql.replace(') AT,', ') "at",'));
  }

  async result(sql: string): Promise<Result> {
    const reader = await this.read(sql);
    return {
      columns: reader.columnNames().map((name, at) => ({ name, type: String(reader.columnType(at)) })),
      rows: reader.getRows().map((row) => row.map((value) => (value === null ? null : String(value)))),
    };
  }

  async expectation(sql: string): Promise<Expectation> {
    const probe = async (other: string) => (await this.result(other)).rows;
    return { ...(await expectationOf(sql, await this.result(sql), probe)), isForeign: true };
  }

  close(): void {
    this.connection.closeSync();
    this.instance.closeSync();
  }
}

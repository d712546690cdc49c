import { execFileSync } from 'node:child_process';
import { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import pg from 'pg';
import { from as copyFrom, to as copyTo } from 'pg-copy-streams';
import { withUniqueNames } from '../../src/formats/result-format.js';
import type { Row } from '../../test/support/engine.js';
import { AS_TEXT } from '../../test/support/oracle.js';
import { programPath } from '../../test/support/programs.js';
import type { Result } from '../transcript.js';
import type { Probe } from './ties.js';

/** Such as `18.6`. */
export function postgresVersion(): string {
  return execFileSync(programPath('postgres'), ['--version'], { encoding: 'utf8' }).trim().split(' ')[2];
}

/** One connection to PostgreSQL, with values as text. */
export class Session {
  private typeNames = new Map<string | null, string | null>();

  private constructor(private readonly client: pg.Client) {}

  static async open(url: string): Promise<Session> {
    const session = new Session(new pg.Client({ connectionString: url, types: AS_TEXT }));
    await session.client.connect();
    const types = await session.rows('SELECT oid, format_type(oid, NULL) FROM pg_type');
    session.typeNames = new Map(types.map(([oid, name]) => [oid, name]));
    return session;
  }

  async rows<R extends Row = Row>(text: string, ...values: unknown[]): Promise<R[]> {
    return (await this.client.query<R>({ text, values, rowMode: 'array' })).rows;
  }

  /** Repeated column names are numbered, as Dogear's API numbers them. */
  async result(text: string): Promise<Result> {
    const { fields, rows } = await this.client.query<Row>({ text, rowMode: 'array' });
    const columns = withUniqueNames(fields.map(({ name }) => ({ name, type: 'text' }))).map(({ name }, at) => ({
      name,
      type: this.typeNames.get(String(fields[at].dataTypeID)) ?? 'user-defined',
    }));
    return { columns, rows };
  }

  copyIn(sql: string, input: string | Readable): Promise<void> {
    return pipeline(typeof input === 'string' ? Readable.from([input]) : input, this.client.query(copyFrom(sql)));
  }

  async copyOut(sql: string): Promise<string> {
    const chunks: Buffer[] = [];
    const write = (chunk: Buffer, _: unknown, done: () => void) => (chunks.push(chunk), done());
    await pipeline(this.client.query(copyTo(sql)), new Writable({ write }));
    return Buffer.concat(chunks).toString();
  }

  /** Returns PostgreSQL's error, which leaves an open transaction usable. */
  async attempt<T>(work: () => Promise<T>): Promise<T | pg.DatabaseError> {
    const isInTransaction = this.client.getTransactionStatus() !== 'I';
    if (isInTransaction) await this.rows('SAVEPOINT attempt');
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof pg.DatabaseError)) throw error;
      if (isInTransaction) await this.rows('ROLLBACK TO attempt');
      return error;
    }
  }

  readonly probe: Probe = async (sql) => {
    const rows = await this.attempt(() => this.rows(sql));
    return rows instanceof Error ? undefined : rows;
  };

  close(): Promise<void> {
    return this.client.end();
  }
}

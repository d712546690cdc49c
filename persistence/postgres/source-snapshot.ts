import { definitionOf, type Segment, type Table } from '../../src/storage/table.js';
import type { WriteEnvironment } from '../../src/tables/environment.js';
import { answerLoad, type LoadMessage } from '../../src/tables/loading/load-tasks.js';
import type { TableFacts } from './catalog.js';
import { type Connection, quoteName, quoteText, type Source } from './connection.js';
import { SourceAway } from './failures.js';
import { PieceCutter, type Rows } from './piece-cutter.js';
import { ownRows } from './selection.js';

/** The source at one moment, which any number of connections read. */
export class SourceSnapshot {
  private readonly idle: { connection: Connection; cutter: PieceCutter }[] = [];

  private constructor(
    private readonly source: Source,
    private readonly environment: WriteEnvironment,
    /** Keeps the snapshot and the tables' locks. */
    readonly connection: Connection,
    private readonly id: string,
    readonly time: number,
  ) {}

  private static async begin(source: Source, id?: string): Promise<Connection> {
    const connection = await source.connect();
    const adopt = id === undefined ? '' : `SET TRANSACTION SNAPSHOT ${quoteText(id)}`;
    await connection.query(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${adopt}`);
    return connection;
  }

  /** Takes up an exported snapshot, or else takes a new one. */
  static async open(source: Source, environment: WriteEnvironment, exported?: string): Promise<SourceSnapshot> {
    const connection = await SourceSnapshot.begin(source, exported);
    const { id, time } = await connection.row<{ id: string; time: Date }>(
      'SELECT pg_export_snapshot() AS id, now() AS time',
    );
    return new SourceSnapshot(source, environment, connection, id, time.getTime());
  }

  /** A table that is rewritten or truncated after a snapshot was taken looks empty in it. */
  async lock(tables: readonly TableFacts[]): Promise<void> {
    const lockable = tables.filter(({ kind }) => kind === 'r' || kind === 'p');
    if (lockable.length > 0) await this.connection.query(`LOCK ${lockable.map(ownRows).join()} IN ACCESS SHARE MODE`);
    for (const { name } of tables.filter(({ kind }) => kind === 'm' || kind === 'v'))
      await this.connection.query(`SELECT FROM ${name} LIMIT 0`);
    const changed = await this.connection.rows(
      `SELECT FROM unnest($1::oid[], $2::text[]) AS given(oid, name) JOIN pg_class USING (oid)
      WHERE relfilenode <> coalesce(pg_relation_filenode(oid), 0) OR to_regclass(name) IS DISTINCT FROM oid`,
      (['oid', 'name'] as const).map((field) =>
        tables
          .flatMap((table) => [table, ...table.parts.filter(({ isReadable }) => isReadable)])
          .map((each) => each[field]),
      ),
    );
    if (changed.length > 0) throw new SourceAway('a table was rewritten just as the copy began');
  }

  /** Writes the rows of `SELECT columns FROM from` as segments of the table. The worker threads parse them. */
  async copy(table: Table, from: string, onRows?: (rows: number) => void): Promise<Segment[]> {
    const stream = this.idle.pop() ?? {
      connection: await SourceSnapshot.begin(this.source, this.id),
      cutter: new PieceCutter(this.environment.segmentRows),
    };
    const { connection, cutter } = stream;
    const { runtime, segmentRows } = this.environment;
    const names = table.columns.map(({ name }) => name);
    const layout = { table: definitionOf(table), sources: [...names.keys()] };
    const written: Promise<Segment[]>[] = [];
    let writing = 0;
    let failure: Promise<unknown> | undefined;
    const write = (cut: Rows) => {
      const piece = { ...cut, names };
      const message: LoadMessage = { kind: 'load', task: { step: 'write', piece, layout }, segmentRows };
      const answer = runtime.scheduler?.run(message, 'export') ?? answerLoad(message, runtime);
      const segments = answer.then(({ value }) => value as Segment[]);
      const { rows } = piece;
      written.push(segments);
      if (++writing > 1) connection.pause();
      segments.then(
        () => {
          onRows?.(rows);
          if (--writing <= 1) connection.resume();
        },
        () => {
          failure ??= segments;
          connection.close();
        },
      );
    };
    try {
      await connection.copyRaw(`COPY (SELECT ${names.map(quoteName).join()} FROM ${from}) TO STDOUT`, (bytes, passOn) =>
        cutter.add(bytes, write, passOn),
      );
      cutter.cut(write);
    } finally {
      await Promise.allSettled(written);
      await failure;
    }
    this.idle.push(stream);
    return (await Promise.all(written)).flat();
  }

  close(): void {
    for (const { connection } of [this, ...this.idle]) connection.close();
  }
}

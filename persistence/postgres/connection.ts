import pg from 'pg';
import { parse, toClientConfig } from 'pg-connection-string';
import pgpass from 'pgpass';
import { Refusal, SourceAway } from './failures.js';

/** Values are printed in the forms that Dogear holds, no row is hidden, and nothing is cut short. */
const SETTINGS = {
  client_encoding: 'UTF8',
  DateStyle: 'ISO, MDY',
  IntervalStyle: 'postgres',
  TimeZone: 'UTC',
  extra_float_digits: '3',
  bytea_output: 'hex',
  standard_conforming_strings: 'on',
  row_security: 'off',
  synchronize_seqscans: 'off',
  jit: 'off',
  statement_timeout: '0',
  transaction_timeout: '0',
  idle_in_transaction_session_timeout: '0',
  idle_session_timeout: '0',
  // So that the source soon frees the locks of a follower whose machine is gone.
  tcp_keepalives_idle: '30',
  tcp_keepalives_interval: '10',
  tcp_keepalives_count: '3',
};

/** A COPY that waits behind an ALTER TABLE, which waits for the snapshot's own lock, would block the table for ever. */
const LOCK_TIMEOUT = '10s';

export const quoteName = pg.escapeIdentifier;
export const quoteText = pg.escapeLiteral;

/** No error repeats any part of the URL. */
function configOf(url: string): pg.ClientConfig {
  // An unescaped / or # in a password would make the rest of it part of a name that errors show.
  if (/^postgres(ql)?:\/\/[^/?#]*([/?][^@#]*)?$/.test(url)) {
    try {
      return toClientConfig(parse(url, { useLibpqCompat: true }));
    } catch (error) {
      if (!(error instanceof TypeError || error instanceof URIError)) throw error;
    }
  }
  throw new Refusal(
    'the source must be a URL such as postgres://user@host:5432/database',
    'Percent-encode any / ? # or @ in its parts, or give the password in PGPASSWORD.',
  );
}

function translated(error: unknown): Error {
  if (error instanceof pg.DatabaseError || error instanceof Refusal) return error;
  const { message, code } = error as NodeJS.ErrnoException;
  return new SourceAway(`the connection to PostgreSQL failed: ${message || (code ?? '')}`);
}

function rethrow(error: unknown): never {
  throw translated(error);
}

export class Connection {
  private isConnected = false;

  constructor(
    private readonly client: pg.Client,
    private readonly onClose: () => void,
  ) {}

  async connect(): Promise<void> {
    await this.client.connect().catch(rethrow);
    this.isConnected = true;
  }

  async query<Row extends object>(text: string, values?: unknown[]): Promise<pg.QueryResult<Row>> {
    return this.client.query<Row>(text, values).catch(rethrow);
  }

  async rows<Row extends object>(text: string, values?: unknown[]): Promise<Row[]> {
    return (await this.query<Row>(text, values)).rows;
  }

  async row<Row extends object>(text: string, values?: unknown[]): Promise<Row> {
    return (await this.rows<Row>(text, values))[0];
  }

  /** Runs a statement that answers with COPY's messages. The bytes of each are valid only during its call. */
  copy(text: string, onMessage: (bytes: Buffer) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      const statement = {
        submit: (connection: pg.Connection) => connection.query(text),
        handleCopyData: ({ chunk }: { chunk: Buffer }) => onMessage(chunk),
        handleCommandComplete: () => undefined,
        handleReadyForQuery: () => resolve(),
        handleError: (error: unknown) => reject(translated(error)),
      };
      this.client.query(statement);
    });
  }

  /** The same, where `onBytes` takes what arrives and passes on all but the rows. The client's own parsing is slower than COPY. */
  async copyRaw(text: string, onBytes: (bytes: Buffer, passOn: (message: Buffer) => void) => void): Promise<void> {
    const { stream } = this.client.connection;
    const [parse] = stream.listeners('data') as ((bytes: Buffer) => void)[];
    const intercept = (bytes: Buffer) => onBytes(bytes, parse);
    stream.on('data', intercept).off('data', parse);
    try {
      await this.copy(text, () => undefined);
    } finally {
      stream.on('data', parse).off('data', intercept);
    }
  }

  /** For a loss while no statement runs. */
  onLoss(listener: () => void): void {
    this.client.once('error', listener);
  }

  /** Sends a message of COPY the other way. */
  send(bytes: Buffer): void {
    (this.client.connection as pg.Connection & { sendCopyFromChunk(bytes: Buffer): void }).sendCopyFromChunk(bytes);
  }

  pause(): void {
    this.client.connection.stream.pause();
  }

  resume(): void {
    this.client.connection.stream.resume();
  }

  /** Whatever is running fails. */
  close(): void {
    this.onClose();
    this.resume();
    // A client that is ended while it connects never says so.
    if (this.isConnected) void this.client.end();
    else this.client.connection.stream.destroy();
  }
}

/** The way to a database. It alone knows the password. */
export class Source {
  readonly database: string;
  readonly #config: pg.ClientConfig;
  private readonly open = new Set<Connection>();

  constructor(
    url: string,
    private readonly signal?: AbortSignal,
  ) {
    const config = configOf(url);
    const { host, port, user, database = '' } = new pg.Client(config);
    const fromFile = () =>
      new Promise<string>((resolve, reject) => {
        const remedy = 'Give it in PGPASSWORD, in a pgpass file or in the URL.';
        pgpass({ host, port, user, database }, (found) =>
          found === undefined ? reject(new Refusal('PostgreSQL asks for a password', remedy)) : resolve(found),
        );
      });
    const password = [config.password, process.env.PGPASSWORD].find(Boolean) ?? fromFile;
    this.database = database;
    this.#config = {
      application_name: 'dogear',
      keepAlive: true,
      keepAliveInitialDelayMillis: 30_000,
      connectionTimeoutMillis: 30_000,
      ...config,
      password,
    };
    signal?.addEventListener('abort', () => this.closeAll());
  }

  async connect(kind: 'ordinary' | 'replication' = 'ordinary'): Promise<Connection> {
    this.signal?.throwIfAborted();
    const client = new pg.Client({ ...this.#config, ...(kind === 'replication' && { replication: 'database' }) });
    // The statement that is running, or the next, fails too.
    client.on('error', () => undefined);
    const connection: Connection = new Connection(client, () => this.open.delete(connection));
    this.open.add(connection);
    await connection.connect();
    // Making a slot waits for all running transactions, as if for their locks.
    const settings = JSON.stringify({ ...SETTINGS, lock_timeout: kind === 'replication' ? '0' : LOCK_TIMEOUT });
    await connection.query(`SELECT set_config(key, value, false) FROM json_each_text(${quoteText(settings)})
      WHERE current_setting(key, true) IS NOT NULL`);
    return connection;
  }

  closeAll(): void {
    for (const connection of this.open) connection.close();
  }
}

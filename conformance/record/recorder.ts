import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { type Running, startPostgres } from '../../test/support/processes.js';
import type { CorpusFile } from '../corpora.js';
import type { Transcript } from '../transcript.js';
import { postgresVersion, Session } from './session.js';

const SETTINGS = {
  jit: 'off',
  max_parallel_workers_per_gather: '0',
  statement_timeout: '20s',
  autovacuum: 'off',
  work_mem: '64MB',
  log_min_error_statement: 'panic',
};

/** The code that decides what a transcript holds. */
const OWN_SOURCES = ['../compare.ts', '../corpora.ts', '../syntax.ts', '../read', '.'];

function ownSources(): string[] {
  return OWN_SOURCES.map((name) => path.join(import.meta.dirname, name)).flatMap((source) =>
    source.endsWith('.ts') ? source : readdirSync(source).map((name) => path.join(source, name)),
  );
}

/** Records transcripts and keeps them in a folder. PostgreSQL starts only if one is missing. */
export class Recorder {
  readonly version = postgresVersion();
  private server?: Promise<Running>;
  private databases = 0;

  constructor(private readonly folder: string) {}

  async transcriptOf({ name, inputs, record }: CorpusFile): Promise<Transcript> {
    const hash = createHash('sha256').update(this.version).update(name);
    for (const file of [...ownSources(), ...inputs]) hash.update(readFileSync(file));
    const file = path.join(this.folder, `${path.basename(name)}-${hash.digest('hex').slice(0, 16)}.json`);
    if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8')) as Transcript;

    const session = await this.newDatabase();
    const transcript = await record(session).finally(() => session.close());
    mkdirSync(this.folder, { recursive: true });
    writeFileSync(`${file}.${process.pid}`, JSON.stringify(transcript));
    renameSync(`${file}.${process.pid}`, file);
    return transcript;
  }

  private async newDatabase(): Promise<Session> {
    const { url } = await (this.server ??= startPostgres(SETTINGS));
    const database = `corpus${this.databases++}`;
    const admin = await Session.open(url);
    await admin.rows(`CREATE DATABASE ${database}`).finally(() => admin.close());
    return Session.open(new URL(database, url).href);
  }

  async stop(): Promise<void> {
    await (await this.server)?.stop();
  }
}

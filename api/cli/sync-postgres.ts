import { setFlagsFromString } from 'node:v8';
import { Command, Option } from 'commander';
import type { SyncRequest } from '../../persistence/postgres/sync.js';
import { DogearError } from '../../src/types/errors.js';
import { createLog } from './log.js';
import { milliseconds } from './option-values.js';
import { addOptions, openConfiguredService, type ProcessOptions, processOptions } from './process-options.js';

interface SyncOptions extends ProcessOptions {
  readonly tables?: string[];
  readonly query?: string[];
  readonly clusterBy?: string[];
  readonly name?: string;
  readonly follow?: boolean;
  readonly recopy?: boolean;
  readonly stop?: boolean;
  readonly abandon?: boolean;
  readonly interval: number;
}

const STORE_OPTIONS = ['data', 'redis', 'threads', 'memory', 'log-level'];
const PROGRESS_MS = 2000;

function commaSeparated(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').filter(Boolean)];
}

/** Lines, and not a bar, since a follower's output is mostly read in a log. */
function createObserver(): SyncRequest['observer'] {
  let shownAt = -Infinity;
  return {
    say: (text) => console.log(text),
    progress(share, rows) {
      if (share === 1 || performance.now() - shownAt < PROGRESS_MS) return;
      shownAt = performance.now();
      console.error(`Copying: ${Math.floor(share * 100)}%, ${rows.toLocaleString('en-US')} rows`);
    },
  };
}

async function sync(url: string, options: SyncOptions): Promise<void> {
  // Other users of the machine can read a process's arguments.
  process.title = 'dogear sync-postgres';
  // A copy keeps little and discards much, so by default V8 would spend its time on full collections.
  setFlagsFromString('--heap-growing-percent=300');
  const { tables, query: queries, clusterBy, name, recopy, follow, stop, abandon, threads } = options;
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interruption.abort());
  // The servers know what their cursors have pinned and how long to retain snapshots, so collecting is left to them.
  const limits = { maxRunTime: Infinity, maxSpill: Infinity, retain: Infinity };
  const service = await openConfiguredService({ ...options, ...limits }, createLog(options.logLevel), false, false);
  const { syncPostgres } = await import('../../persistence/postgres/sync.js');
  try {
    await syncPostgres(service.writes, {
      ...{ url, name, tables, queries, clusterBy, recopy },
      mode: abandon ? 'abandon' : stop ? 'stop' : follow ? 'follow' : 'copy',
      tuning: { intervalMs: options.interval, streams: Math.max(2, threads) },
      observer: createObserver(),
      signal: interruption.signal,
    });
  } catch (error) {
    const hint = error instanceof DogearError && error.details.hint;
    throw hint ? new Error(`${error.message}. ${hint}`) : error;
  } finally {
    await service.close();
  }
  if (interruption.signal.aborted && !follow) throw new Error('interrupted');
}

export function syncPostgresCommand(): Command {
  const command = new Command('sync-postgres')
    .description('Copy the tables of a PostgreSQL database, and with --follow keep the copy fresh.')
    .argument('<url>', 'postgres://user@host/database; the password may be in PGPASSWORD or a pgpass file')
    .option('--tables <names...>', 'TABLE, SCHEMA.TABLE, SCHEMA.* or TABLE=NAME (default: all)', commaSeparated)
    .addOption(
      new Option('--query <name=sql>', 'copy the result of a query as a table; may be repeated')
        .argParser((text, earlier: string[] = []) => [...earlier, text])
        .conflicts('follow'),
    )
    .option('--cluster-by <columns>', 'keep rows in the order of COLUMN or TABLE.COLUMN', commaSeparated)
    .option('--name <name>', "tells this copy from others in the store (default: the database's name)")
    .option('--follow', 'go on by logical replication')
    .option('--recopy', 'start a followed copy again, or replace a copy from another server')
    .addOption(
      new Option('--stop', 'remove the slot and the publication').conflicts(['follow', 'tables', 'query', 'clusterBy']),
    )
    .addOption(new Option('--abandon', 'like --stop, for a source that no longer exists').conflicts('follow'))
    .addOption(
      new Option('--interval <time>', 'the least time between commits').argParser(milliseconds).default(200, '200ms'),
    );
  const storeOptions = processOptions(0).filter((option) => STORE_OPTIONS.includes(option.name()));
  return addOptions(command, storeOptions).action(sync);
}

import { type Command, Option } from 'commander';
import type { Level, Logger } from 'pino';
import { isS3 } from '../../persistence/open-blob-store.js';
import { parseRedisUrl } from '../../persistence/redis/redis-url.js';
import { openRuntime } from '../open-runtime.js';
import type { Service } from '../service.js';
import { DEFAULTS } from '../settings.js';
import { bytes, delay, milliseconds, wholeNumberUpTo } from './option-values.js';

/** What `serve` and `worker` have in common. */
export interface ProcessOptions {
  readonly port: number;
  readonly host: string;
  readonly data: string;
  readonly redis?: string;
  readonly threads: number;
  readonly memory: number;
  readonly maxRunTime: number;
  readonly maxSpill: number;
  readonly retain: number;
  readonly drainDelay: number;
  readonly drainTimeout: number;
  readonly logLevel: Level;
}

export function processOptions(port: number): Option[] {
  return [
    new Option('--port <number>', 'port to listen on; 0 for any free one')
      .argParser(wholeNumberUpTo(65_535))
      .default(port),
    new Option('--host <address>', 'address to listen on').default('127.0.0.1'),
    new Option('--data <place>', 'where tables are kept: a directory or s3://bucket/prefix').default('./dogear-data'),
    // It has no parser, because commander repeats a value that is refused, and this one may hold a password.
    new Option('--redis <url>', 'keep cursors in Redis, not in the data directory'),
    new Option('--threads <number>', 'worker threads').argParser(wholeNumberUpTo(256)).default(DEFAULTS.threads),
    new Option('--memory <size>', 'memory for caches and queries')
      .argParser(bytes)
      .default(DEFAULTS.memoryBytes, '1GB'),
    new Option('--max-run-time <time>', 'run time that one cursor may use')
      .argParser(milliseconds)
      .default(DEFAULTS.maxRunMs, '1h'),
    new Option('--max-spill <size>', 'storage that one cursor may use')
      .argParser(bytes)
      .default(DEFAULTS.maxSpillBytes, '32GB'),
    new Option('--retain <time>', 'how long old snapshots, finished exports and idempotency keys are kept')
      .argParser(milliseconds)
      .default(milliseconds('3d'), '3d'),
    new Option('--drain-delay <time>', 'how long to go on serving after SIGTERM, while unready')
      .argParser(delay)
      .default(5000, '5s'),
    new Option('--drain-timeout <time>', 'how long replies may take to finish after that')
      .argParser(milliseconds)
      .default(20_000, '20s'),
    new Option('--log-level <level>', 'debug logs every request')
      .choices(['debug', 'info', 'warn', 'error'])
      .default('info'),
  ];
}

function countsAsUnset(option: Option, value: string): boolean {
  // Compose files and shells pass on a variable that is not set as an empty one.
  if (value === '') return true;
  // Kubernetes describes a Service named dogear in DOGEAR_PORT.
  if (option.name() === 'port') return value.startsWith('tcp://');
  // To commander, a switch is on if its variable has any value.
  return !option.required && /^(0|false|no|off)$/i.test(value);
}

/** Adds the options, each with its `DOGEAR_*` variable. */
export function addOptions(command: Command, options: readonly Option[]): Command {
  for (const option of options) {
    const variable = `DOGEAR_${option.name().toUpperCase().replaceAll('-', '_')}`;
    const value = process.env[variable];
    command.addOption(value !== undefined && countsAsUnset(option, value) ? option : option.env(variable));
  }
  return command;
}

export async function openConfiguredService(
  options: ProcessOptions,
  log: Logger,
  runsExports: boolean,
  collects = true,
): Promise<Service> {
  const { data, redis, threads } = options;
  if (/^\w+:\/\//.test(data) && !(isS3(data) && /^s3:\/\/[\w.-]+(\/|$)/.test(data)))
    throw new Error('--data must be a directory or s3://bucket/prefix');
  if (redis !== undefined) parseRedisUrl(redis);
  const limits = { memoryBytes: options.memory, maxRunMs: options.maxRunTime, maxSpillBytes: options.maxSpill };
  const settings = { data, redis, threads, ...limits, retainMs: options.retain, runsExports, collects, log };
  const opened = await openRuntime(settings);
  return (await import('../service.js')).openService(settings, opened);
}

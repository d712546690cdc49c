import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Command, Option } from 'commander';
import { destination, pino } from 'pino';
import { createApp } from '../http/app.js';
import { isLoopback } from '../http/loopback.js';
import { DEFAULTS, openService, type Service } from '../service.js';
import { loadFile, tableNameOf } from './load-file.js';
import { bytes, httpUrl, milliseconds, redisUrl, wholeNumberUpTo } from './option-values.js';

interface ServeOptions {
  readonly port: number;
  readonly host: string;
  readonly data: string;
  readonly redis?: string;
  readonly threads: number;
  readonly memory: number;
  readonly maxRunTime: number;
  readonly maxSpill: number;
  readonly publicUrl?: URL;
}

function checkOptions(files: readonly string[], { host, data }: ServeOptions): void {
  if (!isLoopback(host))
    throw new Error(`with no access control the server keeps to loopback, and ${host} is not a loopback address`);
  if (/^\w+:\/\//.test(data)) throw new Error('--data must be a directory');
  const tables = files.map(tableNameOf);
  const twice = tables.find((table, at) => tables.indexOf(table) !== at);
  if (twice !== undefined) throw new Error(`two of the files would both be the table ${twice}`);
}

async function loadFiles(service: Service, files: readonly string[]): Promise<void> {
  for (const file of files) {
    const { table, rows } = await loadFile(service, file).catch((error: Error) => {
      throw new Error(`${file}: ${error.message}`, { cause: error });
    });
    console.log(`Table ${table}: ${rows.toLocaleString('en-US')} rows`);
  }
}

/** Lets running requests finish. A second signal ends the process at once, which loses nothing either. */
function stopOnSignal(server: Server, service: Service): void {
  const stop = () => {
    process.off('SIGINT', stop).off('SIGTERM', stop);
    const closeIdle = setInterval(() => server.closeIdleConnections(), 100);
    server.close(() => {
      clearInterval(closeIdle);
      void service.close();
    });
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
}

async function serve(files: string[], options: ServeOptions): Promise<void> {
  checkOptions(files, options);
  const { port, host, data, redis, threads, publicUrl } = options;
  const limits = { memoryBytes: options.memory, maxRunMs: options.maxRunTime, maxSpillBytes: options.maxSpill };
  const service = await openService({ data, redis, threads, ...limits, log: pino(destination(2)) });
  await loadFiles(service, files);

  // An upload may take any time, SQL in a URL may be long, and a proxy's idle connections must close from its side.
  const settings = { requestTimeout: 0, headersTimeout: 60_000, maxHeaderSize: 256 * 1024, keepAliveTimeout: 75_000 };
  const server = createServer(settings, createApp(service, { publicUrl }));
  await once(server.listen(port, host), 'listening');
  stopOnSignal(server, service);

  const url = `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
  console.log(`Dogear is listening on ${url}`);
  if (files.length > 0) {
    console.log(`\nFetch a page, then follow its Link header for the next:\n`);
    console.log(`  curl -i '${url}/v1/tables/${encodeURIComponent(tableNameOf(files[0]))}/rows?limit=3'\n`);
  }
}

export function serveCommand(): Command {
  const options = [
    new Option('--port <number>', 'port to listen on; 0 for any free one')
      .argParser(wholeNumberUpTo(65_535))
      .default(4680),
    new Option('--host <address>', 'loopback address to listen on').default('127.0.0.1'),
    new Option('--data <directory>', 'where tables are kept').default('./dogear-data'),
    new Option('--redis <url>', 'keep cursors in Redis, not in the data directory').argParser(redisUrl),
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
    new Option('--public-url <url>', 'the address at which clients reach the server, for links').argParser(httpUrl),
  ];
  const command = new Command('serve')
    .description('Serve the HTTP API.')
    .argument('[files...]', 'CSV files to load as tables');
  for (const option of options) {
    const variable = `DOGEAR_${option.name().toUpperCase().replaceAll('-', '_')}`;
    // Compose files and shells pass on a variable that is not set as an empty one.
    command.addOption(process.env[variable] === '' ? option : option.env(variable));
  }
  return command.action(serve);
}

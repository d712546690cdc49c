import { Command, Option } from 'commander';
import { DogearError } from '../../src/types/errors.js';
import { type Role, ROLES } from '../http/anonymous.js';
import { createApp } from '../http/app.js';
import { isLoopback } from '../http/loopback.js';
import type { Service } from '../service.js';
import { listen } from './listen.js';
import { describeFiles, type InputFile, loadFlags, reportLoad, tableNameOf } from './input-files.js';
import { loadFile } from './load-file.js';
import { createLog } from './log.js';
import { httpUrl } from './option-values.js';
import { addOptions, openConfiguredService, type ProcessOptions, processOptions } from './process-options.js';
import { describeFailure } from './server-client.js';

interface ServeOptions extends ProcessOptions {
  readonly publicUrl?: URL;
  readonly anonymous?: Role;
  readonly worker: boolean;
}

function checkOptions(files: readonly string[], { host, anonymous }: ServeOptions): void {
  if (!anonymous && !isLoopback(host))
    throw new Error(`without --anonymous the server keeps to loopback, and ${host} is not a loopback address`);
  const tables = files.map(tableNameOf);
  const twice = tables.find((table, at) => tables.indexOf(table) !== at);
  if (twice !== undefined) throw new Error(`two of the files would both be the table ${twice}`);
}

async function loadFiles(service: Service, files: readonly InputFile[]): Promise<void> {
  for (const file of files) {
    const table = tableNameOf(file.path);
    const { rows, notes } = await loadFile(service, file, table).catch((error: Error) => {
      const detail =
        error instanceof DogearError ? describeFailure({ detail: error.message, ...error.details }) : error.message;
      throw new Error(`${file.path}: ${detail}`, { cause: error });
    });
    reportLoad(`Table ${table}:`, rows, notes);
  }
}

async function serve(files: string[], options: ServeOptions): Promise<void> {
  checkOptions(files, options);
  const { publicUrl, anonymous, memory: memoryBytes } = options;
  const inputs = await describeFiles(files, options);
  const service = await openConfiguredService(options, createLog(options.logLevel), options.worker);
  await loadFiles(service, inputs);
  const url = await listen(service, options, (lifecycle, registry) =>
    createApp(service, { publicUrl, anonymous, memoryBytes, lifecycle, registry }),
  );
  console.log(`Dogear is listening on ${url}`);
  if (files.length > 0) {
    console.log(`\nFetch a page, then follow its Link header for the next:\n`);
    console.log(`  curl -i '${url}/v1/tables/${encodeURIComponent(tableNameOf(files[0]))}/rows?limit=3'\n`);
  }
}

export function serveCommand(): Command {
  const command = new Command('serve')
    .description('Serve the HTTP API.')
    .argument('[files...]', 'CSV, JSON, Parquet or Arrow files to load as tables');
  return addOptions(command, [
    ...processOptions(4680),
    new Option('--public-url <url>', 'the address at which clients reach the server, for links').argParser(httpUrl),
    new Option('--anonymous <role>', 'give this role to whoever reaches the server, on any address').choices(ROLES),
    new Option('--no-worker', 'leave exports to other processes'),
    ...loadFlags('mode'),
  ]).action(serve);
}

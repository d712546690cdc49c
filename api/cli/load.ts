import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Command, Option } from 'commander';
import { describeFiles, type InputFile, loadFlags, reportLoad, tableNameOf } from './input-files.js';
import { addOptions } from './process-options.js';
import { megabytes, withProgress } from './progress.js';
import { ServerClient, type ServerOptions, serverOptions } from './server-client.js';

interface LoadCommandOptions extends ServerOptions {
  readonly table?: string;
  readonly idempotencyKey?: string;
}

interface Loaded {
  readonly row_count: number;
  readonly notes: readonly string[];
}

const STANDARD_INPUT = '-';

/** Standard input is kept in a file until the process ends, so that it can be sent again. */
async function keepStandardInput(): Promise<string> {
  const folder = mkdtempSync(path.join(tmpdir(), 'dogear-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  process.once('SIGINT', () => process.exit(130)).once('SIGTERM', () => process.exit(143));
  const file = path.join(folder, 'input');
  await pipeline(process.stdin, createWriteStream(file));
  return file;
}

function send(client: ServerClient, { path: file, size, options }: InputFile, table: string, key: string) {
  const route = `/${encodeURIComponent(table)}/rows?${new URLSearchParams(options).toString()}`;
  return withProgress(`Loading ${table}`, (show) =>
    client.json<Loaded>(() => {
      const body = createReadStream(file, { highWaterMark: 2 ** 20 });
      const reply = client.upload(route, { 'Idempotency-Key': key }, body);
      body.on('data', () => show(body.bytesRead / size, megabytes(body.bytesRead)));
      body.on('end', () => show(1, 'writing the rows'));
      return reply;
    }),
  );
}

/** Each file is one commit. */
async function runLoad(names: string[], options: LoadCommandOptions): Promise<void> {
  const piped = names.filter((name) => name === STANDARD_INPUT).length;
  if (piped > 1) throw new Error('standard input can be loaded only once');
  if (piped > 0 && !options.table) throw new Error('standard input needs --table');
  const paths = await Promise.all(names.map(async (name) => (name === STANDARD_INPUT ? keepStandardInput() : name)));
  const files = await describeFiles(paths, options);
  const client = new ServerClient(options, '/v1/tables');
  const { idempotencyKey: key = randomUUID() } = options;
  const filled = new Set<string>();
  for (const [at, file] of files.entries()) {
    const table = options.table ?? tableNameOf(names[at]);
    // A later file for the same table must not replace an earlier one.
    const mode = filled.has(table) && file.options.mode === 'replace' ? { mode: 'append' } : {};
    const sending = send(client, { ...file, options: { ...file.options, ...mode } }, table, `${key}-${at + 1}`);
    const { row_count: rows, notes } = await sending.catch((error: Error) => {
      const advice = `\nThe file may have been loaded. To go on safely, repeat the command with --idempotency-key ${key}`;
      throw new Error(`${names[at]}: ${error.message}${error.cause ? advice : ''}`, { cause: error });
    });
    filled.add(table);
    reportLoad(`${names[at]}: table ${table},`, rows, notes);
  }
}

export function loadCommand(): Command {
  const command = new Command('load')
    .description('Send files to a server, each as one commit.')
    .argument('<files...>', 'CSV, JSON, Parquet or Arrow files, gzipped or not; - is standard input');
  return addOptions(command, [
    new Option('--table <name>', 'the table for all the files; by default each is named after its file'),
    ...loadFlags(),
    new Option('--idempotency-key <key>', 'with the same key, a command that is repeated loads nothing twice'),
    ...serverOptions(),
  ]).action(runLoad);
}

import { randomUUID } from 'node:crypto';
import { readFile, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command, Option } from 'commander';
import { sha256 } from '../../src/exports/encode-part.js';
import { FILE_FORMATS, type FileFormatName } from '../../src/exports/file-formats.js';
import { ExportClient, type RemoteExport } from './export-client.js';
import { downloadDirectory, requireEmptyDirectory } from './export-directory.js';
import { downloadExport } from './export-download.js';
import { addOptions } from './process-options.js';
import { megabytes, type ShowProgress, withProgress } from './progress.js';
import { describeFailure, type ServerOptions, serverOptions } from './server-client.js';

interface ExportOptions extends ServerOptions {
  readonly output: string;
  readonly id?: string;
  readonly format?: FileFormatName;
  readonly gzip?: boolean;
  readonly params?: string;
  readonly partitionBy?: string;
  readonly partitionsOf?: string;
}

const LONGEST_POLL_MS = 500;

/** `params` goes as text, so that its numbers keep all their digits. */
function requestFor(sql: string, { output, format, gzip, params, partitionBy, partitionsOf }: ExportOptions): object {
  const name = output.toLowerCase();
  const extension = path.extname(name.replace(/\.gz$/, '')).slice(1);
  format ??= Object.hasOwn(FILE_FORMATS, extension) ? (extension as FileFormatName) : 'ndjson';
  const compression = gzip || name.endsWith('.gz') ? 'gzip' : 'none';
  return { sql, params, format, compression, partition_by: partitionBy, partitions_of: partitionsOf };
}

/** The Idempotency-Key waits in a file beside the output, so that the same command, run again, finds its export. */
async function startExport(client: ExportClient, request: object, keyFile: string): Promise<RemoteExport> {
  const fingerprint = sha256(Buffer.from(JSON.stringify(request)));
  let key = await readFile(keyFile, 'utf8').catch(() => '');
  if (!key.startsWith(fingerprint)) await writeFile(keyFile, (key = `${fingerprint}-${randomUUID()}`));
  return client.create(request, key).catch(async (error: Error) => {
    // An error with a cause is an outage, and the export may exist. Any other is a refusal.
    if (error.cause === undefined) await rm(keyFile);
    throw error;
  });
}

async function awaitEnding(client: ExportClient, first: RemoteExport, show: ShowProgress): Promise<RemoteExport> {
  for (let latest = first, wait = 20; ; wait = Math.min(wait * 1.3, LONGEST_POLL_MS)) {
    show(latest.progress, `${latest.status}, ${latest.rows.toLocaleString('en-US')} rows`);
    if (latest.status === 'succeeded' || latest.status === 'failed') return latest;
    await sleep(wait);
    latest = await client.get(latest.id);
  }
}

/** The rename would fail on a directory only after all the work, and would replace a device. */
async function requireFile(output: string): Promise<void> {
  if ((await stat(output).catch(() => undefined))?.isFile() === false) throw new Error(`${output} is not a file`);
}

async function runExport(sql: string | undefined, options: ExportOptions): Promise<void> {
  const { id } = options;
  if ((sql === undefined) === (id === undefined)) throw new Error('give either SQL or --id');
  const client = new ExportClient(options);
  const existing = id === undefined ? undefined : await client.get(id);
  const splitBy = existing
    ? (existing.partition_by ?? existing.partitions_of)
    : (options.partitionBy ?? options.partitionsOf);
  // The download goes beside a directory, whose name may be `.` or end in a slash.
  const output = splitBy ? path.resolve(options.output) : options.output;
  await (splitBy ? requireEmptyDirectory : requireFile)(output);
  const keyFile = `${output}.partial.key`;
  const first = existing ?? (await startExport(client, requestFor(sql as string, { ...options, output }), keyFile));
  const ended = await withProgress('Exporting  ', (show) => awaitEnding(client, first, show));
  const manifest = splitBy && !ended.error ? await client.manifest(ended.id) : undefined;
  if (!ended.error) {
    await withProgress('Downloading', (show) => {
      const onProgress = (bytes: number) => show(bytes / ended.bytes, megabytes(bytes));
      return manifest
        ? downloadDirectory(client, manifest, output, onProgress)
        : downloadExport(client, ended, output, onProgress);
    });
  }
  await rm(keyFile, { force: true });
  if (ended.error) throw new Error(`the export failed: ${describeFailure(ended.error)}`);
  const files = manifest ? ` in ${manifest.files.length.toLocaleString('en-US')} files` : '';
  console.log(
    `${options.output}: ${ended.rows.toLocaleString('en-US')} rows${files}, ${megabytes(ended.bytes)}, export ${ended.id}`,
  );
}

export function exportCommand(): Command {
  const command = new Command('export')
    .description("Export a query's result to a file or a directory. Run it again to go on after an interruption.")
    .argument('[sql]', 'one query');
  return addOptions(command, [
    new Option('-o, --output <path>', 'the file to write, or for a split export the directory').makeOptionMandatory(),
    new Option('--id <id>', 'download an existing export instead'),
    new Option('--format <format>', "by default the file's extension, or else ndjson").choices(
      Object.keys(FILE_FORMATS),
    ),
    new Option('--gzip', 'compress the file; the default if its name ends in .gz'),
    new Option('--partition-by <column>', 'write one file for each value of this column of the result'),
    new Option('--partitions-of <table>', 'write one file for each partition of this table'),
    new Option('--params <json>', 'the values of $1, $2 and so on, as a JSON array'),
    ...serverOptions(),
  ]).action(runExport);
}

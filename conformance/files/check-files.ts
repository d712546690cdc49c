import { readFileSync } from 'node:fs';
import { removeFolder, scratchFolder, startDogear } from '../../test/support/processes.js';
import { csvChecks } from './csv.js';
import { parquetChecks } from './parquet.js';

/** A file that must load, with no options, as the rows that its corpus gives. */
export interface FileCheck {
  readonly name: string;
  readonly file: string;
  readonly format: string;
  /** `read` gives the table's rows for a select list. Throws unless they are right. */
  check(read: (selectList: string) => Promise<unknown[]>): Promise<void>;
}

export function listFileChecks(corpora: string): FileCheck[] {
  return [...csvChecks(corpora), ...parquetChecks(corpora)];
}

async function post(url: string, body: string | Buffer): Promise<{ data: unknown[] }> {
  const response = await fetch(url, { method: 'POST', body });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as { data: unknown[] };
}

/** Loads each file over HTTP, and returns what went wrong. */
export async function checkFiles(checks: readonly FileCheck[]): Promise<string[]> {
  const data = scratchFolder();
  const server = await startDogear(['--data', data]);
  const failures: string[] = [];
  try {
    for (const [at, file] of checks.entries()) {
      const read = async (selectList: string) => {
        const body = JSON.stringify({ sql: `SELECT ${selectList} FROM t${at}`, limit: 100_000 });
        return (await post(`${server.url}/v1/query`, body)).data;
      };
      await post(`${server.url}/v1/tables/t${at}/rows?format=${file.format}`, readFileSync(file.file))
        .then(() => file.check(read))
        .catch((error: unknown) => failures.push(`${file.name}: ${(error as Error).message}`));
    }
  } finally {
    await server.stop();
    removeFolder(data);
  }
  return failures;
}

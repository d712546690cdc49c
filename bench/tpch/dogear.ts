import { LIMITS } from '../../src/types/limits.js';
import type { Row } from '../../test/support/engine.js';
import { startDogear } from '../../test/support/processes.js';
import { loadDogearTable, post } from '../dataset.js';
import { cachedFolder, type Contender, type Setting } from './contender.js';

interface Page {
  readonly data: (string | number | null)[][];
  readonly next_cursor: string | null;
}

export interface DogearOptions {
  readonly memory: string;
  readonly timeout: number;
  readonly reload?: boolean;
}

export interface Dogear extends Contender {
  run(sql: string): Promise<Row[]>;
}

/** One server. Every run opens a new cursor, and cursors share no spills. */
export async function openDogear({ tables, cache, threads }: Setting, options: DogearOptions): Promise<Dogear> {
  const { folder, fill } = cachedFolder(cache, 'dogear', options.reload);
  const limits = ['--threads', String(threads), '--memory', options.memory, '--max-run-time', `${options.timeout}s`];
  const server = await startDogear(['--data', folder, ...limits]);
  await fill(async () => {
    for (const { name, sql, csv } of tables) await loadDogearTable(server.url, name, sql, csv.file);
  });
  const paging = { shape: 'arrays', limit: LIMITS.pageRows, on_deadline: 'empty', wait_ms: LIMITS.waitMs };
  const fetchPage = (request: object) =>
    post(`${server.url}/v1/query`, JSON.stringify({ ...request, ...paging })) as Promise<Page>;
  return {
    name: 'Dogear',
    async run(sql) {
      const pages = [await fetchPage({ sql })];
      for (let cursor; (cursor = pages[pages.length - 1].next_cursor);) pages.push(await fetchPage({ cursor }));
      return pages.flatMap(({ data }) => data.map((row) => row.map((cell) => (cell === null ? null : String(cell)))));
    },
    stop: () => server.stop(),
  };
}

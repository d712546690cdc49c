// The process that holds Dogear's service, so that a query which hangs or crashes it does not end the run.
import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { pino } from 'pino';
import { openService, type Service } from '../../api/service.js';
import type { PageRequest } from '../../src/cursors/cursors.js';
import type { RowConsumer } from '../../src/cursors/reader.js';
import { withUniqueNames } from '../../src/formats/result-format.js';
import type { ResultColumn } from '../../src/plan/logical.js';
import { Deadline } from '../../src/runtime/deadline.js';
import { load } from '../../src/tables/load.js';
import { runStatements } from '../../src/tables/statements.js';
import { DogearError } from '../../src/types/errors.js';
import { define, Engine, type Row, rowsOf } from '../../test/support/engine.js';
import type { Result, Table } from '../transcript.js';

/** `paged` has far smaller pages than `plain`. `suspended` is rebuilt from text after each unit of work. */
export type Mode = 'plain' | 'paged' | 'suspended';

export type Request =
  { readonly kind: 'write' | Mode; readonly sql: string } | { readonly kind: 'load'; readonly table: Table };

export interface Failure {
  readonly outcome: 'refused' | 'failed' | 'crashed' | 'timed out';
  readonly message: string;
}

export type Reply = Result | Failure;

/** Pages grow, so that no result has many. */
const FIRST_PAGE_ROWS = { plain: 1000, paged: 3 };
const PAGE_GROWTH = 8;
const PAGE_MS = 250;

const NO_RESULT: Result = { columns: [], rows: [] };

async function readPages({ cursors }: Service, sql: string, firstRows: number): Promise<Result> {
  const rows: Row[] = [];
  let columns: readonly ResultColumn[] = [];
  const request = (): PageRequest<RowConsumer> => ({
    owner: '',
    limit: Math.max(firstRows, rows.length * PAGE_GROWTH),
    count: false,
    deadline: new Deadline(PAGE_MS),
    createConsumer(given) {
      const types = (columns = given).map(({ type }) => type);
      return { isFull: false, write: (batch) => (rows.push(...rowsOf(batch, types)), batch.length) };
    },
  });
  let page = await cursors.open({ sql, parameters: [], ttlMs: 3_600_000 }, request());
  const first = page.next;
  while (page.next !== null) page = await cursors.fetch(page.next, request());
  if (first !== null) await cursors.close(first, '');
  return { columns, rows };
}

async function answer(service: Service, engine: Engine, request: Request): Promise<Result> {
  switch (request.kind) {
    case 'write':
      await runStatements(service.writes, request.sql, []);
      return NO_RESULT;
    case 'load': {
      const { name, csv } = request.table;
      const bytes = 'file' in csv ? createReadStream(csv.file) : Readable.from([Buffer.from(csv.text)]);
      await load(service.writes, { table: name, format: 'csv-raw', mode: 'append', bytes });
      return NO_RESULT;
    }
    case 'plain':
    case 'paged':
      return readPages(service, request.sql, FIRST_PAGE_ROWS[request.kind]);
    case 'suspended': {
      const definition = define(request.sql, await service.catalog.latest());
      return { columns: withUniqueNames(definition.columns), rows: await engine.run(definition, { suspend: true }) };
    }
  }
}

function failureOf(error: unknown): Failure {
  if (!(error instanceof DogearError)) return { outcome: 'crashed', message: (error as Error).stack ?? String(error) };
  const { sqlstate = error.code } = error.details;
  return sqlstate === '0A000'
    ? { outcome: 'refused', message: error.message }
    : { outcome: 'failed', message: `${sqlstate} ${error.message}` };
}

const data = process.argv[2];
const service = await openService({ data, log: pino({ level: 'silent' }), runsExports: false });
const engine = await Engine.open(data);
const reply = (message: Reply) => process.send?.(message);
process.on('message', (request: Request) => void answer(service, engine, request).catch(failureOf).then(reply));
process.on('disconnect', () => process.exit());
reply(NO_RESULT);

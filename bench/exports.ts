import { deepStrictEqual } from 'node:assert';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import pg from 'pg';
import { SCAN } from './dataset.js';
import { Export } from './export-client.js';
import { inRounds, printComparison, timed } from './report.js';
import type { System } from './systems.js';

const ROUNDS = 5;

type Format = 'ndjson' | 'csv' | 'parquet';

const CASES: readonly { title: string; sql: string; format: Format }[] = [
  { title: 'NDJSON export', sql: SCAN, format: 'ndjson' },
  { title: 'CSV export', sql: SCAN, format: 'csv' },
  { title: 'Sorted CSV export', sql: `${SCAN} ORDER BY amount, id`, format: 'csv' },
  { title: 'Parquet export', sql: SCAN, format: 'parquet' },
];

/** Writes a query's rows, and returns the milliseconds that it took. With `keep`, they are in the file afterwards. */
interface Exporter {
  readonly name: string;
  readonly folder: string;
  write(sql: string, format: Format, file: string, keep: boolean): Promise<number>;
}

/** A sum over each row's values and place, as DuckDB reads them. */
async function checksum(duckDb: DuckDBConnection, file: string): Promise<unknown> {
  const values =
    'id::bigint, customer_id::bigint, product, quantity::integer, amount::numeric(10,2), ordered_at::timestamp';
  const sql = `SELECT count(*), sum(hash(place, ${values})) FROM (SELECT row_number() OVER () AS place, * FROM '${file}')`;
  return (await duckDb.runAndReadAll(sql)).getRows();
}

/** Dogear's time runs from the request until the export has succeeded, which includes checksums and fsync. */
export async function measureExports(
  dogear: System,
  postgresUrl: string,
  duckDbFile: string,
  folder: string,
): Promise<void> {
  const instance = await DuckDBInstance.create(duckDbFile, { access_mode: 'READ_ONLY' });
  const duckDb = await instance.connect();
  const postgres = new pg.Client(postgresUrl);
  await postgres.connect();
  const exporters: Exporter[] = [
    {
      name: 'Dogear',
      folder,
      async write(sql, format, file, keep) {
        const start = performance.now();
        const running = await Export.start(dogear.servers[0].url, sql, format);
        await running.finish();
        const time = performance.now() - start;
        if (keep) await running.download(file);
        await running.remove();
        return time;
      },
    },
    {
      name: 'DuckDB COPY',
      folder,
      write: (sql, format, file) =>
        timed(() => duckDb.run(`COPY (${sql}) TO '${file}' (FORMAT ${format === 'ndjson' ? 'json' : format})`)),
    },
    {
      name: 'PostgreSQL COPY',
      folder: (await postgres.query<{ data_directory: string }>('SHOW data_directory')).rows[0].data_directory,
      write: (sql, format, file) =>
        timed(() =>
          postgres.query(
            format === 'csv'
              ? `COPY (${sql}) TO '${file}' (FORMAT csv, HEADER)`
              : `COPY (SELECT row_to_json(result) FROM (${sql}) result) TO '${file}'`,
          ),
        ),
    },
  ];

  for (const { title, sql, format } of CASES) {
    const able = format === 'parquet' ? exporters.slice(0, 2) : exporters;
    const checksums: unknown[] = [];
    const run = async (exporter: Exporter, check = false) => {
      const file = path.join(exporter.folder, `export.${format}`);
      const time = await exporter.write(sql, format, file, check);
      if (check) checksums.push(await checksum(duckDb, file));
      rmSync(file, { force: true });
      return time;
    };
    for (const exporter of able) await run(exporter, true);
    for (const other of checksums) deepStrictEqual(other, checksums[0], `${title}: the files differ`);
    const names = able.map(({ name }) => name);
    // A virtual machine's host takes back memory that has been free for two seconds, and whoever writes a file next pays
    // to get it again. So each timed run directly follows an untimed one.
    const times = await inRounds(ROUNDS, able, (exporter) => run(exporter).then(() => run(exporter)));
    printComparison(`${title}, ms`, names, times, 'lower');
  }
  await postgres.end();
  duckDb.closeSync();
  instance.closeSync();
}

import { writeFileSync } from 'node:fs';
import path from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';
import { DataType, tableFromIPC, type Vector } from 'apache-arrow';
import { EXPORTED } from './dataset.js';
import { type ExportKind, labelOf } from './exporting.js';

/** The value in a form that DuckDB reads from JSON exactly. */
function arrowValue(vector: Vector<DataType>, row: number): unknown {
  const { type } = vector;
  const value: unknown = vector.get(row);
  if (value === null) return null;
  if (DataType.isDecimal(type)) return `${(value as Uint32Array).toString()}e-${type.scale}`;
  if (DataType.isDate(type)) return new Date(value as number).toISOString().slice(0, 10);
  if (!DataType.isTimestamp(type)) return typeof value === 'bigint' ? String(value) : value;
  const micros = (vector.data[0].values as BigInt64Array)[row];
  return new Date(Number(micros / 1000n)).toISOString().slice(0, -1) + String(micros % 1000n).padStart(3, '0');
}

/** DuckDB would have to download an extension to read Arrow, so Apache's reader hands it the values. */
function arrowAsNdjson(bytes: Buffer): string {
  const { schema, batches } = tableFromIPC(new Uint8Array(bytes));
  const lines = batches.flatMap((batch) => {
    const columns = schema.fields.map(({ name }, at) => ({ name, vector: batch.getChildAt(at) as Vector<DataType> }));
    return Array.from({ length: batch.numRows }, (_, row) =>
      JSON.stringify(Object.fromEntries(columns.map(({ name, vector }) => [name, arrowValue(vector, row)]))),
    );
  });
  return lines.join('\n');
}

/** DuckDB must find in the file the rows that it computes itself for the query. Returns how many there are. */
export async function readBack(
  duck: DuckDBConnection,
  folder: string,
  kind: ExportKind,
  bytes: Buffer,
): Promise<number> {
  const file = path.join(folder, labelOf(kind));
  writeFileSync(file, kind.format === 'arrow' ? arrowAsNdjson(bytes) : bytes);
  await duck.run(`CREATE OR REPLACE TABLE expected AS ${EXPORTED[kind.query]}`);
  const shape = await duck.run('FROM expected LIMIT 0');
  const columns = shape.columnNames().map((name, at) => `'${name}': '${shape.columnType(at).toString()}'`);
  const json = `read_json('${file}', format = 'newline_delimited', columns = {${columns.join()}})`;
  const csv = `read_csv('${file}', header = true, auto_detect = false, columns = {${columns.join()}})`;
  const source = { ndjson: json, arrow: json, csv, 'csv-raw': csv, parquet: `read_parquet('${file}')` }[kind.format];
  const result = await duck.runAndReadAll(`
    WITH found AS (FROM ${source})
    SELECT (SELECT count(*) FROM found),
           (SELECT count(*) FROM (FROM expected EXCEPT ALL FROM found)),
           (SELECT count(*) FROM (FROM found EXCEPT ALL FROM expected))`);
  const [rows, missing, extra] = result.getRows()[0].map(Number);
  if (rows === 0 || missing > 0 || extra > 0)
    throw new Error(`DuckDB reads ${rows} rows from ${labelOf(kind)}: ${missing} are missing and ${extra} extra`);
  return rows;
}

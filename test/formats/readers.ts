import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { DataType, type RecordBatch, tableFromIPC, Type } from 'apache-arrow';
import { afterAll } from 'vitest';
import { formatDate, formatTimestamp, TIMESTAMP_INFINITY } from '../../src/types/datetime.js';
import { formatDecimal, whole } from '../../src/types/decimal.js';
import { formatFloating } from '../../src/types/float.js';
import { removeFolder, scratchFolder } from '../support/processes.js';

// Other projects' readers. Both give each value in PostgreSQL's text form, made from the raw number that they read.

export interface Contents {
  readonly names: string[];
  readonly types: string[];
  readonly rows: (string | null)[][];
}

function timestampText(micros: bigint, zone: string): string {
  const infinite = micros === 2n ** 63n - 1n || micros === 1n - 2n ** 63n;
  const units = infinite ? (micros < 0n ? -TIMESTAMP_INFINITY : TIMESTAMP_INFINITY) : micros;
  return formatTimestamp(whole(units), ' ', zone);
}

function duckText(value, type: string): string | null {
  if (value === null) return null;
  if (type === 'DATE') return formatDate(value.days);
  if (type.startsWith('TIMESTAMP')) return timestampText(value.micros, type === 'TIMESTAMP' ? '' : '+00');
  if (type.startsWith('DECIMAL')) return formatDecimal({ units: value.value, scale: value.scale });
  if (type === 'FLOAT' || type === 'DOUBLE')
    return formatFloating(value, type === 'FLOAT' ? 'real' : 'double precision');
  return String(value);
}

/** Runs DuckDB's SQL over a Parquet file, which it calls `file`. */
export async function useDuckDb() {
  const folder = scratchFolder();
  const instance = await DuckDBInstance.create(':memory:', { threads: '1' });
  const connection = await instance.connect();
  let files = 0;
  afterAll(() => {
    connection.closeSync();
    instance.closeSync();
    removeFolder(folder);
  });
  return async (bytes: Uint8Array, sql = 'FROM file'): Promise<Contents> => {
    const file = path.join(folder, `${files++}.parquet`);
    writeFileSync(file, bytes);
    const result = await connection.runAndReadAll(sql.replace(/\bfile\b/, `'${file}'`));
    const types = result.columnTypes().map(String);
    const rows = result.getRows().map((row) => row.map((value, at) => duckText(value, types[at])));
    return { names: result.columnNames(), types, rows };
  };
}

function arrowText(batch: RecordBatch, position: number, row: number): string | null {
  const vector = batch.getChildAt(position)!;
  const { type, values } = vector.data[0];
  if (!vector.isValid(row)) return null;
  if (DataType.isDate(type)) return formatDate(values[row]);
  if (DataType.isTimestamp(type)) return timestampText(values[row], type.timezone ? '+00' : '');
  if (DataType.isDecimal(type)) return formatDecimal({ units: BigInt(String(vector.get(row))), scale: type.scale });
  if (type.typeId !== Type.Float) return String(vector.get(row));
  return formatFloating(values[row], values instanceof Float32Array ? 'real' : 'double precision');
}

/** Apache's own reader, which finds a file's record batches through its footer. */
export function readArrow(bytes: Uint8Array): Contents {
  const { schema, batches } = tableFromIPC(new Uint8Array(bytes));
  return {
    names: schema.fields.map(({ name }) => name),
    types: schema.fields.map(({ type }) => String(type)),
    rows: batches.flatMap((batch) =>
      Array.from({ length: batch.numRows }, (_, row) => schema.fields.map((_, at) => arrowText(batch, at, row))),
    ),
  };
}

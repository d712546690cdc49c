import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { DataType, tableFromIPC, Type, type Vector } from 'apache-arrow';
import { afterAll } from 'vitest';
import { joinArray } from '../../src/types/array.js';
import { toBytea } from '../../src/types/bytea.js';
import { formatDate, formatTimestamp, TIMESTAMP_INFINITY } from '../../src/types/datetime.js';
import { formatDecimal, whole } from '../../src/types/decimal.js';
import { formatFloating } from '../../src/types/float.js';
import { formatTime } from '../../src/types/time.js';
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

function listText(items: (string | null)[], isBoolean: boolean): string {
  return joinArray(isBoolean ? items.map((item) => item && item[0]) : items);
}

function duckText(value, type: string): string | null {
  if (value === null) return null;
  if (type.endsWith('[]'))
    return listText(
      value.items.map((item) => duckText(item, type.slice(0, -2))),
      type === 'BOOLEAN[]',
    );
  if (type === 'BLOB') return toBytea(Buffer.from(value.bytes));
  if (type === 'TIME') return formatTime(whole(value.micros));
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
    const types = result.columnTypes().map((type) => type.alias ?? String(type));
    const rows = result.getRows().map((row) => row.map((value, at) => duckText(value, types[at])));
    return { names: result.columnNames(), types, rows };
  };
}

function arrowText(vector: Vector, row: number): string | null {
  const { type, values } = vector.data[0];
  if (!vector.isValid(row)) return null;
  if (DataType.isList(type)) {
    const [start, end] = vector.data[0].valueOffsets.subarray(row);
    const items = Array.from({ length: end - start }, (_, at) => arrowText(vector.getChildAt(0)!, start + at));
    return listText(items, DataType.isBool(type.valueType));
  }
  if (DataType.isBinary(type)) return toBytea(Buffer.from(vector.get(row)));
  if (DataType.isTime(type)) return formatTime(whole(values[row]));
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
      Array.from({ length: batch.numRows }, (_, row) =>
        schema.fields.map((_, at) => arrowText(batch.getChildAt(at)!, row)),
      ),
    ),
  };
}

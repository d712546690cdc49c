import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import Papa from 'papaparse';
import type { Row } from '../../test/support/engine.js';
import { splitStatements } from '../syntax.js';

/** Where generated tables, recorded answers and loaded databases stay between runs. */
export const DEFAULT_CACHE = process.env.CORPORA_CACHE ?? path.join(tmpdir(), 'dogear-corpora');

export type TpcSet = 'tpch' | 'tpcds';

/** The scale of the stored answers. */
export const ANSWER_SCALE = 0.01;

export interface TpcTable {
  readonly name: string;
  /** The CREATE TABLE statement. */
  readonly sql: string;
  readonly csv: { readonly file: string };
}

export interface TpcQuery {
  readonly number: number;
  readonly sql: string;
  /** The file of its stored answer. */
  readonly answer: string;
}

/** Generates the tables, unless the cache has them. */
export function tpcTables(corpora: string, set: TpcSet, scale: number, cache: string): TpcTable[] {
  const folder = path.resolve(cache, `${set}-${scale}`);
  if (!existsSync(folder)) {
    const partial = `${folder}.${process.pid}`;
    execFileSync(path.join(corpora, '../tools/tpc-data'), [set, String(scale), partial], { stdio: 'inherit' });
    renameSync(partial, folder);
  }
  return splitStatements(readFileSync(path.join(folder, 'schema.sql'), 'utf8')).map(({ sql }) => {
    const name = sql.split(/[ (]/)[2];
    return { name, sql, csv: { file: path.join(folder, `${name}.csv`) } };
  });
}

export function tpcQueries(corpora: string, set: TpcSet): TpcQuery[] {
  const folder = path.join(corpora, set, 'queries');
  return readdirSync(folder)
    .sort()
    .map((file) => ({
      number: Number(file.replace(/\D/g, '')),
      sql: splitStatements(readFileSync(path.join(folder, file), 'utf8'))[0].sql,
      answer: path.join(corpora, set, `answers-sf${ANSWER_SCALE}`, file.replace(/sql$/, 'csv')),
    }));
}

export function storedRows({ answer }: TpcQuery): Row[] {
  const { data } = Papa.parse<string[]>(readFileSync(answer, 'utf8').replace(/\r?\n$/, ''), { delimiter: ',' });
  return data.slice(1).map((row) => row.map((cell) => (cell === '\\N' ? null : cell)));
}

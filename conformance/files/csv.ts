import { deepStrictEqual } from 'node:assert';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { FileCheck } from './check-files.js';

/** csv-spectrum: each file in `csvs/` has its rows in `json/`, with every cell as text. */
export function csvChecks(corpora: string): FileCheck[] {
  const folder = path.join(corpora, 'csv');
  return readdirSync(path.join(folder, 'csvs')).map((name) => ({
    name: `csv/${name}`,
    file: path.join(folder, 'csvs', name),
    format: 'csv',
    async check(read) {
      const answer = path.join(folder, 'json', `${path.parse(name).name}.json`);
      const expected = JSON.parse(readFileSync(answer, 'utf8')) as object[];
      const columns = Object.keys(expected[0]).map((column) => `"${column}"::text`);
      deepStrictEqual(await read(columns.join(', ')), expected);
    },
  }));
}

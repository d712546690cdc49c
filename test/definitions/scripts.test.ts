import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hasProgram } from '../support/programs.js';
import { CATALOG_QUERIES, useTwin } from './twin.js';

const SCRIPTS = readFileSync(new URL('scripts.sql', import.meta.url), 'utf8')
  .split('\n\n')
  .slice(1)
  .map((paragraph) => paragraph.trim().split('\n'))
  .map(([title, ...lines]) => ({ title: title.slice('-- '.length), lines }));

describe.skipIf(!hasProgram('postgres'))('definitions behave as in PostgreSQL', () => {
  const twin = useTwin();

  test.each(SCRIPTS)('$title', async ({ lines }) => {
    await twin.reset();
    for (const line of lines.flatMap((each) => (each === 'CATALOGS' ? CATALOG_QUERIES : [each]))) {
      const [sql, sqlstate] = line.split(' -- ');
      const [found, expected] = await twin.answers(sql);
      expect.soft(expected.sqlstate, sql).toBe(sqlstate);
      expect.soft(found, sql).toEqual(expected);
    }
  });
});

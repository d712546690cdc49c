import { existsSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { seal } from '../../src/cursors/seal.js';
import {
  CURSOR_FORMAT,
  decodeCheckpoint,
  decodeDefinition,
  encodeCheckpoint,
  encodeDefinition,
} from '../../src/cursors/stored-forms.js';
import type { Snapshot } from '../../src/storage/snapshot.js';
import { define, Engine, TINY_BUDGETS } from '../support/engine.js';

// Open cursors outlive a deploy, so what a stored plan does must not change unnoticed. If the checkpoints or the rows
// differ here, raise CURSOR_FORMAT. Then write the new fixtures with `npx vitest run test/cursors/format -u`.
// The stored definition is what runs, so better planning needs no new format.

const TABLES_SQL = `
  CREATE TABLE facts (k integer, t text, n numeric, f float8);
  INSERT INTO facts SELECT a * b % 7, 'group ' || (a + b) % 5, a * 1.5, b / 10.0
  FROM (SELECT * FROM (VALUES (1), (2), (3), (4), (5)) x (a), (VALUES (1), (2), (3), (4)) y (b) ORDER BY a, b) pairs;
  CREATE TABLE kinds (k integer, big bigint);
  INSERT INTO kinds VALUES (1, 1), (2, 9007199254740993), (2, 3), (3, NULL), (4, 1), (5, 3), (6, 1), (9, 9), (NULL, 0);`;

/** Its sort and window leave ties, which fall in the order of the hashes. */
const SQL = `
  WITH RECURSIVE steps (k) AS (SELECT * FROM generate_series(1, 2) UNION ALL SELECT k + 2 FROM steps WHERE k < 3)
  SELECT t, big, count(*), sum(f), max(n), random(), row_number() OVER (PARTITION BY t) FROM facts FULL JOIN kinds USING (k)
  WHERE k NOT IN (SELECT k * 2 FROM steps) GROUP BY 1, 2 ORDER BY 3`;

const fixture = (name: string) => `fixtures/format-${CURSOR_FORMAT}/${name}`;

let engine: Engine;
let snapshot: Snapshot;
beforeAll(async () => {
  engine = await Engine.open();
  snapshot = await engine.load(TABLES_SQL, 4);
});
afterAll(() => engine.close());

/** The first run of a format plans the query. From then on the stored definition is used. */
function storedDefinition(): string {
  const file = new URL(fixture('definition.json'), import.meta.url);
  if (existsSync(file)) return readFileSync(file, 'utf8');
  return encodeDefinition(define(SQL, snapshot, { budgets: { ...TINY_BUDGETS, taskBytes: 400, chunkBytes: 400 } }));
}

test('a stored definition gives the same checkpoints, and the same rows in the same order', async () => {
  const stored = storedDefinition();
  const definition = decodeDefinition(stored)!;
  const checkpoints: string[] = [];
  const rows = await engine.run(definition, {
    suspend: true,
    onSuspend: (_, text) => checkpoints.push(encodeCheckpoint({ ...decodeCheckpoint(text)!, spentMs: 0 })),
  });
  await expect(encodeDefinition(definition)).toMatchFileSnapshot(fixture('definition.json'));
  await expect(`${checkpoints.join('\n')}\n`).toMatchFileSnapshot(fixture('checkpoints.ndjson'));
  await expect(rows.map((row) => `${JSON.stringify(row)}\n`).join('')).toMatchFileSnapshot(fixture('rows.ndjson'));
});

test('the seal is the same in every format', () => {
  expect(seal('abc', '{"é":1}')).toBe('c25ca876{"é":1}');
});

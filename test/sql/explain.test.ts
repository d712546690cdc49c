import { afterAll, beforeAll, expect, test } from 'vitest';
import { planRequest } from '../../src/cursors/plan-request.js';
import type { ValuesNode } from '../../src/plan/physical.js';
import type { Snapshot } from '../../src/storage/snapshot.js';
import { BUDGETS, Engine } from '../support/engine.js';
import { CORPUS, TABLES_SQL } from './corpus.js';

let engine: Engine;
let snapshot: Snapshot;
beforeAll(async () => {
  engine = await Engine.open();
  snapshot = await engine.load(TABLES_SQL);
});
afterAll(() => engine.close());

test.each(CORPUS)('EXPLAIN has a name for everything in $file', ({ queries }) => {
  for (const { sql, params } of queries.filter(({ fails }) => !fails)) {
    const { root } = planRequest(`EXPLAIN VERBOSE ${sql}`, params, snapshot, BUDGETS).plan;
    expect((root as ValuesNode).rows.join('\n'), sql).not.toMatch(/undefined|rows=NaN/);
  }
});

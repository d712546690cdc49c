import { expect, vi } from 'vitest';
import { runStatements } from '../../src/tables/statements.js';
import { StageUpdate } from '../../src/tables/views/update-stage.js';
import { answerOf, unordered } from '../support/answers.js';
import { define, Engine } from '../support/engine.js';

const recomputed = [];
const { recompute } = StageUpdate.prototype;
vi.spyOn(StageUpdate.prototype, 'recompute').mockImplementation(function () {
  if (this.stage.method !== 'whole') recomputed.push(this.stage.table);
  return recompute.call(this);
});

/** An engine whose materialized views can be checked against their queries. */
export async function openViews({ segmentRows = 4, budgets = undefined } = {}) {
  const engine = await Engine.open();
  const writer = engine.writer(segmentRows, budgets);
  const snapshot = () => writer.runtime.catalog.latest();
  const answer = async (sql) => {
    const now = await snapshot();
    return unordered(await answerOf(async () => ({ rows: await engine.run(define(sql, now)) })));
  };
  const write = (sql) => runStatements(writer, sql, []);
  return {
    engine,
    writer,
    snapshot,
    answer,
    write,
    rows: async (sql) => (await answer(sql)).rows,
    /** Computing everything again would hide a fault in the incremental plans. */
    async writeIncrementally(sql) {
      recomputed.length = 0;
      await write(sql);
      expect(recomputed, sql).toEqual([]);
    },
    close: () => engine.close(),
  };
}

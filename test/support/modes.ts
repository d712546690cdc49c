import { expect } from 'vitest';
import { countPlan } from '../../src/plan/count-plan.js';
import type { Parameter } from '../../src/sql/binding.js';
import type { Snapshot } from '../../src/storage/snapshot.js';
import { type Answer, answerOf, unordered } from './answers.js';
import { BUDGETS, define, type Engine, type Mode, type Planning, TINY_BUDGETS } from './engine.js';

/** The same tables in segments of the usual size and of a few rows. */
export interface Tables {
  readonly usual: Snapshot;
  readonly tiny: Snapshot;
}

export async function loadTables(engine: Engine, sql: string): Promise<Tables> {
  return { usual: await engine.load(sql), tiny: await engine.load(sql, 4) };
}

interface Variant extends Planning {
  readonly segments: keyof Tables;
  /** Each must give the rows in the order of a run straight through. */
  readonly modes: readonly Mode[];
}

/** Plans that give the same rows, though each in its own order. */
const VARIANTS: Record<string, Variant> = {
  'usual plan': {
    segments: 'usual',
    modes: [
      { suspend: true },
      { batchRows: 1 },
      { batchRows: 3, suspend: true },
      { batchRows: 2, cacheBytes: 1 },
      { threads: 1 },
      { threads: 3 },
    ],
  },
  'tiny tasks': {
    segments: 'tiny',
    budgets: TINY_BUDGETS,
    modes: [{ suspend: true }, { cacheBytes: 1 }, { threads: 3 }],
  },
  'one hash': { segments: 'tiny', budgets: { ...BUDGETS, hashBits: 0 }, modes: [] },
  'tiny tasks, four hashes': { segments: 'usual', budgets: { ...TINY_BUDGETS, hashBits: 2 }, modes: [] },
  'no rules': { segments: 'usual', rules: [], modes: [] },
};

export interface Check {
  readonly sql: string;
  readonly params?: readonly Parameter[];
  /** Without it each plan may have its own answer, and only the modes are compared. */
  readonly expected?: Answer;
  /** Removes what may differ between plans. By default, that is the order of rows. */
  readonly canonical?: (answer: Answer) => Answer;
  readonly onSuspend?: Mode['onSuspend'];
}

/** Runs a query by every plan in every mode, and counts and seeks in each plan. */
export async function checkEveryMode(engine: Engine, tables: Tables, check: Check): Promise<void> {
  const { sql, params, expected, canonical = unordered, onSuspend } = check;
  for (const [name, { segments, modes, ...planning }] of Object.entries(VARIANTS)) {
    const plan = () => define(sql, tables[segments], { ...planning, params });
    const run = (mode: Mode) =>
      answerOf(async () => {
        const definition = plan();
        return { columns: definition.columns, rows: await engine.run(definition, { ...mode, onSuspend }) };
      });
    const straight = await run({});
    if (expected) expect(canonical(straight), name).toEqual(canonical(expected));
    for (const mode of modes) expect(await run(mode), `${name}, ${JSON.stringify(mode)}`).toEqual(straight);

    const { rows } = straight;
    if (!rows || modes.length === 0) continue;
    const definition = plan();
    const count = await engine.run({ ...definition, plan: countPlan(definition.plan) });
    expect(count, `${name}, count`).toEqual([[String(rows.length)]]);
    for (const seek of new Set([Math.ceil(rows.length / 2), rows.length + 1])) {
      expect(await engine.run(definition, { seek }), `${name}, seek ${seek}`).toEqual(rows.slice(seek));
    }
  }
}

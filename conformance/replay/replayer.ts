import { compare } from '../compare.js';
import { quoteName } from '../syntax.js';
import type { Query, Result, Table } from '../transcript.js';
import { Dogear } from './dogear.js';
import type { Failure, Mode, Reply } from './host.js';

/** The last two are for queries that PostgreSQL rejects. */
export const OUTCOMES = [
  'agrees',
  'open',
  'refused',
  'failed',
  'wrong',
  'crashed',
  'timed out',
  'out of scope',
  'rejected',
  'accepted',
] as const;

export type Outcome = (typeof OUTCOMES)[number];

export interface Finding {
  readonly outcome: Outcome;
  readonly message?: string;
  readonly result?: Result;
}

function failureIn(reply: Reply): Failure | undefined {
  return 'outcome' in reply ? reply : undefined;
}

/** Gives Dogear the tables and views that a recorded query saw, runs the query, and judges the answer. */
export class Replayer {
  private readonly dogear = new Dogear();
  private readonly loaded = new Map<string, { table: Table; problem?: Finding }>();

  constructor(private readonly timeoutMs: number) {}

  async check(query: Query, tables: readonly Table[], mode: Mode): Promise<Finding> {
    const { verdict } = query;
    if ('outOfScope' in verdict) return { outcome: 'out of scope', message: verdict.outOfScope };
    const reply = (await this.mirror(query, tables)) ?? (await this.run(query, mode));
    if ('rejected' in verdict) {
      if (!('outcome' in reply)) return { outcome: 'accepted', message: verdict.rejected, result: reply };
      return reply.outcome === 'crashed' ? reply : { outcome: 'rejected' };
    }
    if ('outcome' in reply) return reply;
    const outcome = compare(reply, verdict);
    return outcome === 'agrees' ? { outcome } : { outcome, result: reply };
  }

  private async write(sql: string): Promise<Failure | undefined> {
    return failureIn(await this.dogear.send({ kind: 'write', sql }));
  }

  private async mirror(query: Query, tables: readonly Table[]): Promise<Finding | undefined> {
    for (const [name, version] of query.tables) {
      const table = version === null ? undefined : tables[version];
      if (this.loaded.get(name)?.table !== table) {
        if (this.loaded.delete(name)) await this.write(`DROP TABLE IF EXISTS ${quoteName(name)}`);
        if (table) this.loaded.set(name, { table, problem: await this.load(table) });
      }
      const problem = this.loaded.get(name)?.problem;
      if (problem) return problem;
    }
    return undefined;
  }

  private async load(table: Table): Promise<Finding | undefined> {
    const refusal = await this.write(table.sql);
    if (refusal?.outcome === 'crashed') return refusal;
    if (refusal) return { outcome: 'out of scope', message: `a table: ${refusal.message}` };
    const failure = failureIn(await this.dogear.send({ kind: 'load', table }));
    return failure && { ...failure, message: `loading ${table.name}: ${failure.message}` };
  }

  /** Views last for one query, so that none is in the way when a table is replaced. */
  private async run({ sql, views }: Query, mode: Mode): Promise<Reply> {
    let failure: Failure | undefined;
    for (const view of views) failure ??= await this.write(view.sql);
    const reply = failure ?? (await this.dogear.send({ kind: mode, sql }, this.timeoutMs));
    for (const { name } of views.toReversed()) await this.write(`DROP VIEW IF EXISTS ${quoteName(name)}`);
    return reply;
  }

  /** Drops all tables, before another file. */
  async reset(): Promise<void> {
    const names = [...this.loaded.keys()].map(quoteName);
    this.loaded.clear();
    if (names.length > 0) await this.write(`DROP TABLE IF EXISTS ${names.join()}`);
  }

  stop(): Promise<void> {
    return this.dogear.stop();
  }
}

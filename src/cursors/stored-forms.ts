import { createHash } from 'node:crypto';
import superjson from 'superjson';
import type { SavedAnalysis } from '../explain/analysis.js';
import type { Explanation } from '../explain/explanation.js';
import type { Saved } from '../operators/context.js';
import type { ResultColumn } from '../plan/logical.js';
import type { Plan } from '../plan/physical.js';
import { checkVersion } from '../types/errors.js';

/**
 * The version of definitions, checkpoints and spills. It also stands for all that decides the order of rows: hashes,
 * task boundaries and the meaning of each plan node. The fixtures in test/cursors fail when any of it changes.
 */
export const CURSOR_FORMAT = 1;

/** All that decides a cursor's rows. Parameters, the clock and the seed are written into the plan. */
export interface Definition {
  readonly owner: string;
  /** A hash of the SQL text. */
  readonly statement: string;
  readonly plan: Plan;
  /** If set, the cursor's rows are not the plan's, but the report of running it. */
  readonly explanation?: Explanation;
  readonly columns: readonly ResultColumn[];
  readonly snapshot: number;
  readonly ttlMs: number;
}

export interface Checkpoint {
  /** The operators, whose root has given `operators[0]` rows. */
  readonly operators: Saved;
  /** Units of work and time that led here. */
  readonly step: number;
  readonly spentMs: number;
  /** With `count`: the total, or the operators that are still counting. */
  readonly count?: number | Saved;
  /** With an explanation: the run so far, and then its report. */
  readonly analysis?: SavedAnalysis;
  readonly report?: readonly string[];
}

export function statementHash(sql: string): string {
  return createHash('sha256').update(sql).digest('base64url');
}

/** Undefined if the text is missing or cannot be read. */
function decoded<T>(what: string, text: string | undefined, parse: (text: string) => unknown): T | undefined {
  if (text === undefined) return undefined;
  let stored;
  try {
    stored = parse(text) as { format?: unknown } | null | undefined;
  } catch {
    return undefined;
  }
  const { format, ...rest } = stored ?? {};
  if (typeof format !== 'number') return undefined;
  checkVersion(what, format, CURSOR_FORMAT);
  return rest as T;
}

/** A definition is plain JSON already, and can be far too large for superjson's speed. */
export function encodeDefinition(definition: object): string {
  return JSON.stringify({ format: CURSOR_FORMAT, ...definition });
}

export function decodeDefinition<Kind = Definition>(text: string | undefined): Kind | undefined {
  return decoded('the cursor', text, JSON.parse);
}

export function encodeCheckpoint(checkpoint: Checkpoint): string {
  return superjson.stringify({ format: CURSOR_FORMAT, ...checkpoint });
}

export function decodeCheckpoint(text: string | undefined): Checkpoint | undefined {
  return decoded("the cursor's checkpoint", text, (json) =>
    superjson.deserialize(JSON.parse(json) as never, { inPlace: true }),
  );
}

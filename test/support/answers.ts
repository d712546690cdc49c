import type { ResultColumn } from '../../src/plan/logical.js';
import { DogearError } from '../../src/types/errors.js';
import type { Row } from './engine.js';

/** What a query gives: its columns and rows, or the SQLSTATE that it fails with. */
export interface Answer {
  readonly columns?: readonly ResultColumn[];
  readonly rows?: Row[];
  readonly sqlstate?: string;
}

export async function answerOf(run: () => Promise<Answer>): Promise<Answer> {
  try {
    return await run();
  } catch (error) {
    if (error instanceof DogearError && error.details.sqlstate) return { sqlstate: error.details.sqlstate };
    throw error;
  }
}

export function unordered(answer: Answer): Answer {
  if (!answer.rows) return answer;
  const texts = answer.rows.map((row) => JSON.stringify(row));
  return { ...answer, rows: texts.sort().map((text) => JSON.parse(text)) };
}

/** Drops the digits of floats that depend on the order of additions. */
export function approximate(answer: Answer): Answer {
  const { columns, rows } = answer;
  if (!columns || !rows) return answer;
  const digits = columns.map(({ type }) => (type === 'real' ? 4 : type === 'double precision' ? 11 : 0));
  const rounded = (text: string | null, at: number) =>
    text && digits[at] ? Number(text).toPrecision(digits[at]) : text;
  return { columns, rows: rows.map((row) => row.map(rounded)) };
}

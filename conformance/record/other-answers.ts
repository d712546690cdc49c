import type { Row } from '../../test/support/engine.js';
import { fits } from '../compare.js';
import { quoteName, type Token, tokensOf } from '../syntax.js';
import type { Expectation } from '../transcript.js';
import type { Session } from './session.js';

/** What can make an answer depend on the order of its input, or on the moment. */
const SENSITIVE = /\b(LIMIT|OFFSET|FETCH|OVER|DISTINCT|UNION|INTERSECT|\w+_agg|array|\w*json\w*|random|now|mode)\b/i;

const ORDERS = ['row_number() OVER () DESC', ...Array<string>(7).fill('random()')];
const PLANS = ['', 'enable_hashagg', 'enable_hashjoin', 'enable_sort'];

/** A shuffled table has no indexes, which some queries cannot do without. */
const SHUFFLED_TIMEOUT_MS = 1000;

/** For an opening bracket: the one that closes it, and the words between them that are in no further brackets. */
function bracketed(tokens: readonly Token[], at: number): { closing: Token; words: string[] } {
  const outside = tokens[at].depth;
  const end = tokens.findIndex(({ depth }, later) => later > at && depth === outside);
  const words = tokens.slice(at + 1, end).flatMap(({ word, depth }) => (depth === outside + 1 ? word : []));
  return { closing: tokens[end], words };
}

function inserted(sql: string, edits: { at: number; text: string }[]): string {
  return edits.sort((a, b) => b.at - a.at).reduce((all, { at, text }) => all.slice(0, at) + text + all.slice(at), sql);
}

/** Shuffles each VALUES list, and each UNION in FROM that has no ORDER BY. */
function shuffleLists(sql: string, order: string): string {
  const tokens = tokensOf(sql);
  const edits = tokens.flatMap((token, at) => {
    if (token.word !== '(') return [];
    const { closing, words } = bracketed(tokens, at);
    const isUnion = tokens.at(at - 1)?.word === 'FROM' && words.includes('UNION') && !words.includes('ORDER');
    if (words[0] !== 'VALUES' && !isUnion) return [];
    return [
      { at: token.start, text: '(SELECT * FROM ' },
      { at: closing.end, text: ` shuffled ORDER BY ${order})` },
    ];
  });
  return inserted(sql, edits);
}

/** PostgreSQL's sort can order ties alike whatever their order was, so row_number() gets a last key by chance. */
function shuffleTies(sql: string): string {
  const tokens = tokensOf(sql);
  const edits = tokens.flatMap(({ word }, at) => {
    if (word !== 'ROW_NUMBER' || tokens.at(at + 4)?.word !== '(') return [];
    const { closing, words } = bracketed(tokens, at + 4);
    const endsInOrder = words.includes('ORDER') && !words.some((each) => /^(ROWS|RANGE|GROUPS)$/.test(each));
    return endsInOrder ? [{ at: closing.start, text: ', random()' }] : [];
  });
  return inserted(sql, edits);
}

/**
 * Shows that SQL leaves an answer open, by making PostgreSQL give others: the tables and lists of rows are reversed and
 * shuffled, and the plan is varied.
 */
export async function withOtherAnswers(
  session: Session,
  sql: string,
  relations: readonly string[],
  expected: Expectation,
): Promise<Expectation> {
  if (!SENSITIVE.test(sql)) return expected;
  const others: (readonly Row[])[] = [];
  for (const [round, order] of ORDERS.entries()) {
    const shadows = relations.map(quoteName).map((name) => `${name} AS (SELECT * FROM ${name} ORDER BY ${order})`);
    const query = shuffleLists(shuffleTies(sql), order);
    const plan = PLANS[round % PLANS.length];
    await session.rows(
      `SELECT setseed(${round / 10}); SET statement_timeout = ${SHUFFLED_TIMEOUT_MS}; ${plan && `SET ${plan} = off`}`,
    );
    const rows = await session.probe(
      shadows.length > 0 ? `WITH ${shadows.join()} SELECT * FROM (${query}\n) q` : query,
    );
    await session.rows('RESET ALL');
    if (!rows) break;
    if (!fits(rows, expected)) others.push(rows);
  }
  return others.length > 0 ? { ...expected, others } : expected;
}

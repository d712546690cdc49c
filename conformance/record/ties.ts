import type { Row } from '../../test/support/engine.js';
import { fits } from '../compare.js';
import { tokensOf } from '../syntax.js';
import type { Expectation, Result, Tie } from '../transcript.js';

/** The rows of a query, or undefined if it fails. */
export type Probe = (sql: string) => Promise<readonly Row[] | undefined>;

/** Some queries never end without their LIMIT. */
const MOST_ROWS = 20_000;

/** Cuts off the outermost LIMIT, OFFSET and FETCH. */
function dissect(sql: string) {
  const all = tokensOf(sql);
  const isBracketed = all[0].word === '(' && all.filter(({ depth }) => depth === 0).length === 2;
  if (isBracketed) return dissect(sql.slice(all[0].end, all[all.length - 1].start));
  const tokens = all.filter(({ depth }) => depth === 0);
  const find = (words: RegExp, from = 0) => tokens.slice(from).find(({ word }) => words.test(word));
  const offset = find(/^OFFSET$/);
  const afterOffset = offset && find(/^(LIMIT|FETCH|FOR|ROWS?)$/, tokens.indexOf(offset));
  const cut = find(/^(LIMIT|OFFSET|FETCH)$/);
  return {
    isOrdered: find(/^ORDER$/) !== undefined,
    isCut: cut !== undefined,
    uncut: sql.slice(0, cut?.start),
    offset: offset && sql.slice(offset.end, afterOffset?.start),
  };
}

/** Two orders of the same rows that are opposite within each tie have the same rows so far just where a tie ends. */
function splitTies(up: readonly Row[], down: readonly Row[]): Row[][] {
  const ties: Row[][] = [];
  const surplus = new Map<string, number>();
  const add = (row: Row, change: number) => {
    const key = JSON.stringify(row);
    const sum = (surplus.get(key) ?? 0) + change;
    if (sum === 0) surplus.delete(key);
    else surplus.set(key, sum);
  };
  for (let start = 0, at = 0; at < Math.min(up.length, down.length); at++) {
    add(up[at], 1);
    add(down[at], -1);
    if (surplus.size === 0) ties.push(up.slice(start, (start = at + 1)));
  }
  return ties;
}

function within(ties: readonly (readonly Row[])[], offset: number, length: number): Tie[] {
  let end = 0;
  return ties.flatMap((rows) => {
    const start = Math.max(end, offset);
    const count = Math.min((end += rows.length), offset + length) - start;
    return count > 0 ? { count, rows } : [];
  });
}

/**
 * Finds how far the outermost ORDER BY fixes the order, and which rows LIMIT and OFFSET may choose from. Where that
 * cannot be found, as in a recursion that only LIMIT ends, the result's own rows and order stand.
 */
export async function expectationOf(sql: string, result: Result, probe: Probe): Promise<Expectation> {
  const { columns, rows } = result;
  const plain = { ...result, ties: [{ count: rows.length, rows }] };
  if (rows.length === 0 || !/\b(ORDER|LIMIT|OFFSET|FETCH)\b/i.test(sql)) return plain;
  const { isOrdered, isCut, uncut, offset } = dissect(sql);
  if (!isCut && (!isOrdered || rows.length === 1)) return plain;

  const uncutRows = async (moreKeys = '') =>
    (await probe(`${uncut}\n${moreKeys} LIMIT ${MOST_ROWS + rows.length}`)) ?? [];
  const sorted = (direction: string) => uncutRows(columns.map((_, at) => `, ${at + 1} ${direction}`).join(''));
  const all = isOrdered
    ? splitTies(await sorted('ASC NULLS LAST'), await sorted('DESC NULLS FIRST'))
    : [await uncutRows()].filter(({ length }) => length < MOST_ROWS + rows.length);
  const skipped = offset ? Number((await probe(`SELECT (${offset}\n)::bigint`))?.[0][0]) : 0;
  const found = { ...result, ties: within(all, skipped, rows.length) };
  if (fits(rows, found)) return found;
  return isOrdered ? { ...result, ties: rows.map((row) => ({ count: 1, rows: [row] })) } : plain;
}

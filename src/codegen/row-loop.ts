import { type Code, js } from './code.js';

const UNROLLED = 4;

/**
 * Runs `body` for each `row` below `length`, or with `isPartial` for each of `rows`. The caller declares `row`. A short
 * body is written out several times, since V8's own work for each turn of a loop would double its time.
 */
export function rowLoop(body: Code, isPartial: boolean, isShort: boolean): Code {
  const end = isPartial ? js`rows.length` : js`length`;
  const turn = (offset: number) => js`{ row = ${isPartial ? js`rows[at + ${offset}]` : js`at + ${offset}`}; ${body} }`;
  const turns = Array.from({ length: UNROLLED }, (_, offset) => turn(offset));
  return js`let at = 0;
    ${isShort ? js`for (const last = ${end} - ${UNROLLED}; at <= last; at += ${UNROLLED}) { ${turns} }` : js``}
    for (; at < ${end}; at++) ${turn(0)}`;
}

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toCivil, toDays } from '../../src/types/calendar.js';
import { formatDate, parseDate } from '../../src/types/datetime.js';

test("the calendar agrees with JavaScript's over a whole cycle of leap years", () => {
  const wrong = [];
  for (let days = toDays(-100, 1, 1); days < toDays(301, 1, 1); days++) {
    const date = new Date(days * 86_400_000);
    const { year, month, day } = toCivil(days);
    const agrees = year === date.getUTCFullYear() && month === date.getUTCMonth() + 1 && day === date.getUTCDate();
    if (!agrees || toDays(year, month, day) !== days) wrong.push(date);
  }
  expect(wrong).toEqual([]);
});

test('every date reads back from its text', () => {
  const dates = fc.integer({ min: parseDate('4714-11-24 BC'), max: parseDate('5874897-12-31') });
  const property = fc.property(dates, (days) => void expect(parseDate(formatDate(days))).toBe(days));
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

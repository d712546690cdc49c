import { badFormat, fieldOverflow } from './faults.js';
import { IntervalSum } from './interval-sum.js';
import type { Unit } from './words.js';

/** The part of a duration before its `T`, or one after. */
interface Half {
  readonly designators: Readonly<Partial<Record<string, Unit>>>;
  /** For the forms without designators: `0001-02-03` and `00010203`. */
  readonly units: readonly Unit[];
  readonly separator: string;
  readonly packed: RegExp;
}

const DATE: Half = {
  designators: { Y: 'year', M: 'month', W: 'week', D: 'day' },
  units: ['year', 'month', 'day'],
  separator: '-',
  packed: /^-?\d{8}(?!\d)/,
};
const TIME: Half = {
  designators: { H: 'hour', M: 'minute', S: 'second' },
  units: ['hour', 'minute', 'second'],
  separator: ':',
  packed: /^-?\d{6}(?!\d)/,
};

const MAX_LENGTH = 1000;
const QUANTITY = /(-?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)(.?)/gsy;

function split(text: string): [count: bigint, fraction: number] {
  const value = Number(text);
  if (!Number.isFinite(value)) throw badFormat();
  if (Math.abs(value) > 1e15) throw fieldOverflow();
  return [BigInt(Math.trunc(value)), value % 1];
}

function addHalf(sum: IntervalSum, text: string, half: Half): void {
  const quantities = [...text.matchAll(QUANTITY)];
  if (quantities.reduce((length, [found]) => length + found.length, 0) < text.length) throw badFormat();
  if (quantities[0]?.[2] === '' && half.packed.test(text)) {
    const [digits, fraction] = split(text);
    [digits / 10_000n, (digits / 100n) % 100n, digits % 100n].forEach((count, at) => {
      sum.add(half.units[at], count);
    });
    sum.add(half === DATE ? 'day' : 'microsecond', 0n, fraction);
    return;
  }
  const positional =
    quantities.length <= 3 &&
    quantities.every(([, , mark], at) => mark === (at === quantities.length - 1 ? '' : half.separator));
  quantities.forEach(([, number, mark], at) => {
    const unit = positional ? half.units[at] : half.designators[mark];
    if (!unit) throw badFormat();
    sum.add(unit, ...split(number));
  });
}

/** Reads an ISO 8601 duration, such as `P1Y2M3DT4H`. */
export function readIsoInterval(text: string): IntervalSum {
  if (text.length < 2 || text.length > MAX_LENGTH || text[0] !== 'P') throw badFormat();
  const sum = new IntervalSum();
  text
    .slice(1)
    .split('T')
    .forEach((half, at) => {
      addHalf(sum, half, at === 0 ? DATE : TIME);
    });
  return sum;
}

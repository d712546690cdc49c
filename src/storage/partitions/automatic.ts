import { DAY_MICROS, modulo, monthIndexOf, monthStart } from '../../types/calendar.js';
import { splitTimestamp } from '../../types/datetime.js';
import { add, type Decimal, divideToScale, multiply, parseDecimal, subtract, whole } from '../../types/decimal.js';
import { DogearError } from '../../types/errors.js';
import { compareValues, type TypeName, TYPES, type Value } from '../../types/sql-type.js';
import { batchOf } from '../../vector/batch.js';
import { type Column, valueAt } from '../../vector/column.js';
import { dictionaryOf } from '../../vector/group-table.js';
import { gallop } from '../../vector/search.js';
import { ascending, sortOrder } from '../../vector/sort.js';
import { compareKeys, datumOf, listKey, parseEnds, rangesOf, rangesUpTo } from './bounds.js';
import {
  type Automatic,
  type Bound,
  type Level,
  MAXVALUE,
  MINVALUE,
  type RangeBound,
  type RangeEnd,
} from './definition.js';
import { getsOwnPartition } from './route.js';

/** A partition that some keys need, and what its name ends with. */
export interface Wanted {
  readonly bound: Bound;
  readonly label: string;
}

type Steps = Exclude<Automatic, { kind: 'value' }>;

/** The start and end of the step that holds the key. */
function stepAround(steps: Steps, key: Value, type: TypeName): Value[] {
  if (steps.kind === 'months') {
    const month = monthIndexOf(type === 'date' ? (key as number) : splitTimestamp(key as Decimal)[0]);
    const first = month - modulo(month, steps.months);
    const days = [monthStart(first), monthStart(first + steps.months)];
    return type === 'date' ? days : days.map((day) => whole(BigInt(day) * BigInt(DAY_MICROS)));
  }
  const [step, origin] = [parseDecimal(steps.step), parseDecimal(steps.origin)];
  const exact = typeof key === 'number' ? whole(key) : (key as Decimal);
  const from = add(origin, multiply(divideToScale(subtract(exact, origin), step, 0, 'floor'), step));
  return [from, add(from, step)].map((end) => (typeof key === 'number' ? Number(end.units) : end));
}

/** A step can reach past what the type holds. */
function endText(value: Value, type: TypeName, beyond: RangeEnd): RangeEnd {
  try {
    const text = TYPES[type].format(value);
    return compareValues(TYPES[type].parse(text), value) === 0 && !text.endsWith('infinity') ? text : beyond;
  } catch (error) {
    if (error instanceof DogearError) return beyond;
    throw error;
  }
}

/** The key's step, less what the partitions on either side have of it. */
function rangeFor(level: Level, steps: Steps, key: Value, type: TypeName): RangeBound {
  const [start, end] = stepAround(steps, key, type);
  const [from, to] = [[endText(start, type, MINVALUE)], [endText(end, type, MAXVALUE)]];
  const next = rangesUpTo(rangesOf(level, [type]), [datumOf(key, type)]);
  const [before, after] = [next > 0 ? level.partitions[next - 1].bound : undefined, level.partitions.at(next)?.bound];
  const isAfter = (a: readonly RangeEnd[], b: readonly RangeEnd[]) =>
    compareKeys(parseEnds(a, [type]), parseEnds(b, [type])) > 0;
  return {
    kind: 'range',
    from: before?.kind === 'range' && isAfter(before.to, from) ? before.to : from,
    to: after?.kind === 'range' && isAfter(to, after.from) ? after.from : to,
  };
}

function rangeLabel([from]: readonly RangeEnd[], steps: Steps): string {
  if (typeof from !== 'string') return 'minvalue';
  const text = from.replace(/( 00:00:00)?(\+00)?$/, '');
  if (steps.kind !== 'months') return text;
  return text.replace(steps.months % 12 === 0 ? /-01-01$/ : /-01$/, '');
}

function* wantedRanges(level: Level, steps: Steps, keys: Column, type: TypeName): Generator<Wanted> {
  const order = sortOrder(batchOf([keys], keys.values.length), [ascending(0)]);
  for (let at = 0; at < order.length;) {
    const key = valueAt(keys, order[at++]);
    if (key === null || !getsOwnPartition(level, key, type)) continue;
    const bound = rangeFor(level, steps, key, type);
    yield { bound, label: rangeLabel(bound.from, steps) };
    const end = parseEnds(bound.to, [type]);
    at = gallop(at, order.length, (later) => {
      const other = valueAt(keys, order[later]);
      return other !== null && compareKeys([datumOf(other, type)], end) < 0;
    });
  }
}

function* wantedValues(keys: Column, type: TypeName): Generator<Wanted> {
  const { values } = dictionaryOf(keys);
  const seen = new Set<string | null>();
  for (let row = 0; row < values.values.length; row++) {
    const value = valueAt(values, row);
    if (seen.size === seen.add(listKey(value, type)).size) continue;
    const text = value === null ? null : TYPES[type].format(value);
    yield { bound: { kind: 'list', values: [text] }, label: text ?? 'null' };
  }
}

/** The partitions that a level makes for keys that none of its bounds holds. */
export function wantedPartitions(level: Level, keys: Column, type: TypeName): Iterable<Wanted> {
  const { automatic } = level;
  if (!automatic) return [];
  return automatic.kind === 'value' ? wantedValues(keys, type) : wantedRanges(level, automatic, keys, type);
}

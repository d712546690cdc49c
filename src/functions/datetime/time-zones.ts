import { js } from '../../codegen/code.js';
import { checkedTimestamp, instantOf, isInfiniteTimestamp, secondsOf, splitTimestamp } from '../../types/datetime.js';
import type { Decimal } from '../../types/decimal.js';
import { quoted, sqlError } from '../../types/errors.js';
import { intervalFields } from '../../types/interval.js';
import { zoneNamed } from '../../types/zones/zone-names.js';
import { FixedZone, type Zone } from '../../types/zones/zone.js';
import type { ScalarFunction } from '../scalar-function.js';
import { constantOf } from './kernels.js';

export function offsetMicros(zone: Zone, instant: Decimal): number {
  return zone.offsetAt(secondsOf(...splitTimestamp(instant))) * 1e6;
}

function zoneOfInterval(value: string): Zone {
  const { months, days, micros } = intervalFields(value);
  if (months === 0 && days === 0) return new FixedZone(Number(micros / 1_000_000n));
  throw sqlError(
    'invalid_parameter_value',
    `interval time zone ${quoted(value)} must be finite, without months or days`,
  );
}

function toLocal(zone: Zone, instant: Decimal): Decimal {
  return checkedTimestamp(instant.units + BigInt(offsetMicros(zone, instant)));
}

function toInstant(zone: Zone, local: Decimal): Decimal {
  const [days, micros] = splitTimestamp(local);
  return instantOf({ days, micros, zone });
}

function conversions(type: 'text' | 'interval', zoneOf: (value: string) => Zone): ScalarFunction[] {
  const conversion = (isLocal: boolean): ScalarFunction => ({
    name: 'timezone',
    args: [type, isLocal ? 'timestamp' : 'timestamptz'],
    returns: isLocal ? 'timestamptz' : 'timestamp',
    summary:
      'Converts between an instant and what the clocks of a zone show. It is also written `value AT TIME ZONE zone`.',
    inline(emit, [name, { form, value }]) {
      const constant = constantOf(name);
      if (!constant || form !== 'narrow' || type === 'interval') return undefined;
      const zone = emit.once(emit.call(zoneOf, [constant]));
      const seconds = js`Math.floor(${value} / 1e6)`;
      const offset = isLocal ? js`-${zone}.offsetOfLocal(${seconds})` : js`${zone}.offsetAt(${seconds})`;
      return emit.narrow(js`${value} + ${offset} * 1e6`);
    },
    body: (name: string, value: Decimal) =>
      isInfiniteTimestamp(value) ? value : (isLocal ? toInstant : toLocal)(zoneOf(name), value),
  });
  return [
    conversion(false),
    conversion(true),
    { name: 'timezone', args: [type, 'time'], returns: 'unknown', missingFeature: 'type timetz' },
  ];
}

export const TIME_ZONES: readonly ScalarFunction[] = [
  ...conversions('text', zoneNamed),
  ...conversions('interval', zoneOfInterval),
  // AT LOCAL, where the session's zone is UTC.
  { name: 'timezone', args: ['timestamptz'], returns: 'timestamp', inline: (_, [value]) => value },
  { name: 'timezone', args: ['timestamp'], returns: 'timestamptz', inline: (_, [value]) => value },
];

import { InvalidArgumentError } from 'commander';

function withUnit(text: string, units: Readonly<Record<string, number | undefined>>, example: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([a-z]+)$/.exec(text.toLowerCase()) ?? [];
  const value = Math.round(Number(amount) * (units[unit] ?? NaN));
  if (!(value > 0)) throw new InvalidArgumentError(`Expected a value such as ${example}.`);
  return value;
}

export function bytes(text: string): number {
  return withUnit(
    text.replace(/ib$/i, 'b'),
    { b: 1, kb: 2 ** 10, mb: 2 ** 20, gb: 2 ** 30, tb: 2 ** 40 },
    '256MB or 4GB',
  );
}

export function milliseconds(text: string): number {
  return withUnit(text, { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }, '30s, 10m or 2h');
}

/** A time that may be zero. */
export function delay(text: string): number {
  return /^0(ms|s)?$/.test(text) ? 0 : milliseconds(text);
}

export function wholeNumberUpTo(greatest: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) <= greatest) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from 0 to ${greatest}.`);
  };
}

export function httpUrl(text: string): URL {
  if (/^https?:\/\/[^?#]+$/.test(text) && URL.canParse(text)) return new URL(text);
  throw new InvalidArgumentError('Expected a URL such as https://example.com/dogear.');
}

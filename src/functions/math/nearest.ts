// The C library that PostgreSQL calls nearly always gives the nearest double for exp, ln and power. V8's own functions
// miss it one time in ten. So these work on pairs of doubles, which hold about twice the digits.

/** The number `high + low`, where `high` is the double nearest to it. */
interface Pair {
  readonly high: number;
  readonly low: number;
}

const LN2: Pair = { high: Math.LN2, low: 2.3190468138462996e-17 };
const HALVINGS = 8;
/** Beyond e to this power or its negative, a pair loses digits. */
const LARGEST_EXPONENT = 650;

function sum(a: number, b: number, rest: number): Pair {
  const rounded = a + b;
  const fromB = rounded - a;
  const error = a - (rounded - fromB) + (b - fromB) + rest;
  const high = rounded + error;
  return { high, low: error - (high - rounded) };
}

function upperBits(value: number): number {
  const spread = value * (2 ** 27 + 1);
  return spread - (spread - value);
}

/** What rounding takes from `a * b`, by Dekker's method. */
function productError(a: number, b: number): number {
  const x = upperBits(a);
  const y = upperBits(b);
  return x * y - a * b + x * (b - y) + (a - x) * y + (a - x) * (b - y);
}

function times({ high, low }: Pair, factor: number): Pair {
  return sum(high * factor, productError(high, factor), low * factor);
}

function pairExp({ high, low }: Pair): Pair {
  const twos = Math.round(high / Math.LN2);
  const taken = times(LN2, twos);
  const rest = sum(high - taken.high, low, -taken.low);
  const x = rest.high / 2 ** HALVINGS;
  const tail = x * x * x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720 + x / 5040))));
  // e^x - 1, which keeps its digits through the squarings.
  let less = sum(x, (x * x) / 2, productError(x, x) / 2 + tail + (rest.low / 2 ** HALVINGS) * (1 + x));
  for (let left = HALVINGS; left > 0; left--) {
    const { high: a, low: b } = less;
    less = sum(2 * a, a * a, productError(a, a) + 2 * b * (1 + a));
  }
  const result = sum(1, less.high, less.low);
  return { high: result.high * 2 ** twos, low: result.low * 2 ** twos };
}

/** One step of Newton's method from V8's answer. */
function pairLn(value: number, guess: number): Pair {
  const { high, low } = pairExp({ high: guess, low: 0 });
  return sum(guess, (value - high - low) / high, 0);
}

export function nearestExp(value: number): number {
  return Math.abs(value) < LARGEST_EXPONENT ? pairExp({ high: value, low: 0 }).high : Math.exp(value);
}

export function nearestLn(value: number): number {
  const guess = Math.log(value);
  return Math.abs(guess) < LARGEST_EXPONENT ? pairLn(value, guess).high : guess;
}

export function nearestPower(base: number, exponent: number): number {
  if (exponent === 2) return base * base;
  const rough = base ** exponent;
  const guess = Math.log(Math.abs(base));
  if (guess === 0 || !(Math.abs(guess) * Math.max(Math.abs(exponent), 1) < LARGEST_EXPONENT)) return rough;
  return Math.sign(rough) * pairExp(times(pairLn(Math.abs(base), guess), exponent)).high;
}

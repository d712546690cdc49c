import fc from 'fast-check';

/** How many times more cases to try, and from which seed: `FUZZ_SCALE=20 FUZZ_SEED=7 npx vitest run test/sql/random`. */
export function effort(numRuns: number) {
  return { numRuns: numRuns * Number(process.env.FUZZ_SCALE ?? 1), seed: Number(process.env.FUZZ_SEED ?? 1) };
}

export const oneOf = <T>(...values: T[]) => fc.constantFrom(...values);
const between = (min: number, max: number) => fc.integer({ min, max });
const whole = (bits: number, ...edges: string[]) =>
  fc
    .oneof(between(-3, 3), oneOf(...edges), fc.bigInt(-(2n ** BigInt(bits - 1)), 2n ** BigInt(bits - 1) - 1n))
    .map(String);
const floatText = (value: number) => (Object.is(value, -0) ? '-0' : String(value));
const commonFloats = fc.oneof(
  oneOf(0, -0, NaN, Infinity, -Infinity),
  between(-40, 40).map((n) => n / 4),
  fc.tuple(fc.integer(), between(-12, 24)).map(([digits, power]) => Number(`${digits}e${power}`)),
);
const text = fc.string({ unit: oneOf(...'aAb %_é😀ｚ1'), maxLength: 6 });
const day = fc
  .tuple(fc.oneof(between(1968, 2030), between(1, 4000)), between(1, 12), between(1, 28))
  .map(([year, month, date]) => `${String(year).padStart(4, '0')}-${month}-${date}`);
const era = oneOf('', '', ' BC');
const infinite = oneOf('infinity', '-infinity');
const moment = fc.oneof(
  { arbitrary: infinite, weight: 1 },
  {
    arbitrary: fc
      .tuple(day, between(0, 23), oneOf('00', '59.999999', '07.5', '30.123456'), oneOf('', '+05:30', '-11'), era)
      .map(([date, hour, seconds, zone, suffix]) => `${date} ${hour}:59:${seconds}${zone}${suffix}`),
    weight: 5,
  },
);

/** The text of a value of each type, leaning toward the edges of the type and of its narrow form. */
export const VALUES = {
  boolean: oneOf('true', 'false'),
  smallint: whole(16, '32767', '-32768'),
  integer: whole(32, '2147483647', '-2147483648', '16777217'),
  bigint: whole(64, '9223372036854775807', '-9223372036854775808', '9007199254740991', '-9007199254740993', '94906267'),
  numeric: fc.oneof(
    oneOf('NaN', 'Infinity', '-Infinity', '0', '0.00', '0.5', '-2.5', '9999', '10000'),
    fc.tuple(between(-999, 999), between(0, 3)).map(([units, scale]) => `${units}e-${scale}`),
    fc.tuple(whole(54, '9007199254740991'), between(0, 20)).map(([units, scale]) => `${units}e-${scale}`),
    fc.tuple(whole(100, '9007199254740993'), between(0, 30)).map(([units, scale]) => `${units}e-${scale}`),
  ),
  real: fc.oneof(commonFloats, fc.float()).map(floatText),
  'double precision': fc.oneof(commonFloats, fc.double()).map(floatText),
  text,
  varchar: text,
  date: fc.oneof(
    infinite,
    day,
    fc.tuple(day, era).map((parts) => parts.join('')),
  ),
  timestamp: moment,
  timestamptz: moment,
};

export type Type = keyof typeof VALUES;

export const EVERY_TYPE = Object.keys(VALUES) as Type[];

/** A typed constant, sometimes NULL. */
export function constant(type: Type, texts: fc.Arbitrary<string> = VALUES[type]): fc.Arbitrary<string> {
  return fc.option(texts, { freq: 8 }).map((value) => `${value === null ? 'NULL' : `'${value}'`}::${type}`);
}

/** A template whose parts are chosen at random. */
export function sql(strings: TemplateStringsArray, ...parts: (fc.Arbitrary<string | number> | string)[]) {
  const arbitraries = parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part));
  return fc.tuple(...arbitraries).map((values) => String.raw({ raw: strings }, ...values));
}

/** For each type that Dogear has, values at its edges. */
export const EXTREMES = {
  boolean: ['t', 'f'],
  smallint: ['-32768', '32767'],
  integer: ['-2147483648', '2147483647'],
  bigint: ['-9223372036854775808', '9223372036854775807', '9007199254740993'],
  numeric: ['NaN', 'Infinity', '-Infinity', '1e1000', '-1e-1000', '1.50', '0.000'],
  'numeric(18,4)': ['-99999999999999.9999', '0.0001', 'NaN'],
  real: ['-0', 'NaN', '-Infinity', '3.4028235e38', '1e-45', '0.1'],
  'double precision': ['-0', 'NaN', 'Infinity', '1.7976931348623157e308', '5e-324', '0.30000000000000004'],
  text: ['', '\\N', 'a\tb\nc\rd\\e\b\f\v\x01', '\u{10FFFF}é"\'', '\\.', 'NULL'],
  'varchar(3)': ['', 'é€𝄞', 'a  '],
  'char(3)': ['', 'a', 'é€𝄞'],
  date: ['4714-11-24 BC', '5874897-12-31', 'infinity', '-infinity', '0001-01-01', '2024-02-29'],
  time: ['00:00', '24:00', '23:59:59.999999'],
  'time(2)': ['12:00:00.555'],
  timestamp: [
    '4714-11-24 00:00 BC',
    '294276-12-31 23:59:59.999999',
    'infinity',
    '-infinity',
    '1969-12-31 23:59:59.999999',
  ],
  'timestamp(3)': ['2024-01-01 00:00:00.1235'],
  timestamptz: ['4714-11-24 00:00+00 BC', '294276-12-31 23:59:59.999999+00', 'infinity', '1900-01-01 00:00+05:45'],
  interval: [
    '178000000 years',
    '-178000000 years',
    '-2147483648 days',
    '1 mon -1 day 00:00:00.000001',
    '2562047788 hours',
  ],
  'interval day to second(2)': ['1 day 02:03:04.567'],
  uuid: ['00000000-0000-0000-0000-000000000000', 'FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF'],
  bytea: ['', '\\x00ff5c0a'],
  json: ['null', ' {"a" : 1,\n"a":2e400} ', '"\\u0000"'],
  jsonb: ['null', '{"bb": 1.00, "a": [1e30, "\\t\\\\é"]}'],
};

const TYPES = Object.keys(EXTREMES);
const literal = (text, type) => (text === undefined ? `NULL::${type}` : `'${text.replaceAll("'", "''")}'::${type}`);

export const EXTREME_TYPES = TYPES.flatMap((type) => [type, `${type}[]`]);
export const EXTREME_COLUMNS = EXTREME_TYPES.map((type, at) => `c${at} ${type}`).join();

/** Rows with ids from `first` on. Each type has a column, and one for its array. */
export function extremeRows(first) {
  const cells = (row) =>
    TYPES.flatMap((type) => {
      const items = [...EXTREMES[type], undefined].slice(row).map((text) => literal(text, type));
      return [literal(EXTREMES[type][row], type), row === 8 ? 'NULL' : `ARRAY[${items.join()}]::${type}[]`];
    });
  return `VALUES ${Array.from({ length: 9 }, (_, row) => `(${first + row}, ${cells(row).join()})`).join()}`;
}

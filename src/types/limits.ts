/** The fixed limits on input. docs/api.md lists them for users. */
export const LIMITS = {
  /** A JSON request body, and so the parameters in it. */
  requestBytes: 16 * 2 ** 20,
  /** Parsing and binding hold the main thread for about half a second a megabyte. */
  sqlBytes: 2 * 2 ** 20,
  /** Nesting of expressions, joins and subqueries. */
  sqlDepth: 400,
  /** Operators and operands in one expression, not counting the constants of an IN list. */
  expressionNodes: 20_000,
  tablesPerQuery: 1000,
  /** Operators in a plan. */
  planNodes: 5000,
  /** Steps from a query's result down to one of its tables. */
  planDepth: 600,
  groupingSets: 256,
  columns: 1600,
  /** Of one table, at both levels together. */
  partitions: 10_000,
  nameBytes: 63,
  /** One record of an uploaded file, and one computed text value. */
  recordBytes: 16 * 2 ** 20,
  /** What a load must decode as a whole: a Parquet page, an Arrow dictionary or a compressed record batch. */
  decodedBytes: 256 * 2 ** 20,
  /** One row of a Parquet or Arrow file. */
  decodedRowBytes: 64 * 2 ** 20,
  /** A Parquet or Arrow file's footer, or the head of an Arrow message. */
  metadataBytes: 32 * 2 ** 20,
  /** The record batches of an Arrow file. */
  fileParts: 200_000,
  /** How many times its size a gzip stream may grow, once it is past `decodedBytes`. */
  gzipRatio: 250,
  /** Nesting of arrays and objects in a JSON value. */
  jsonDepth: 500,
  /** A JSON value's depth times its length: 32 levels at 16 MB. */
  jsonDepthBytes: 2 ** 29,
  /** Pairs of parts that one `@>` on jsonb compares. */
  jsonContainmentSteps: 20_000_000,
  /** The format of `to_char`, `to_date` or `to_timestamp`. */
  dateTemplateLength: 10_000,
  /** A series of timestamps in steps of months, which is computed all at once. */
  monthlySeriesRows: 120_000,
  /** The shorter argument of gcd or lcm, whose time grows with its square. */
  divisorDigits: 20_000,
  /** The characters of a regular expression, and its size once bounded repetitions are written out. */
  regexSize: 20_000,
  /** The work of matching one value against a pattern: a few seconds. */
  patternSteps: 2 ** 30,
  /** The text that one window function gives for a chunk of rows: 512 of them for string_agg and the like. */
  windowTextBytes: 128 * 2 ** 20,
  /** The characters of a format of to_char or to_number for numbers. */
  numberTemplate: 1000,
  /** The files of a split export, and the value that names one. */
  exportFiles: 10_000,
  exportValueBytes: 4096,
  pageRows: 100_000,
  pageBytes: 16 * 2 ** 20,
  /** The rows that one request's statements return. They are kept in its commit, to answer a retry. */
  returningBytes: 4 * 2 ** 20,
  rowPosition: 2 ** 48 - 1,
  waitMs: 300_000,
  ttlSeconds: 7 * 24 * 3600,
} as const;

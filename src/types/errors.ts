/** The stable `code` of a problem document. */
export type ErrorCode =
  | 'bad_request'
  | 'bad_token'
  | 'bad_file'
  | 'sql_error'
  | 'forbidden'
  | 'not_found'
  | 'not_ready'
  | 'bad_range'
  | 'cursor_gone'
  | 'limit_exceeded'
  | 'too_busy'
  | 'store_unavailable'
  | 'version_too_new'
  | 'spill_lost'
  | 'data_damaged';

export interface ErrorDetails {
  readonly sqlstate?: string;
  /** Character of the SQL text, from 1. */
  readonly position?: number;
  readonly hint?: string;
  /** Line of an uploaded file, from 1. */
  readonly line?: number;
  /** Column of an uploaded file, from 1. */
  readonly column?: number;
}

/** A failure that the caller can act on. Any other exception is a bug in Dogear. */
export class DogearError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: ErrorDetails = {},
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function hasCode(error: unknown, code: ErrorCode): error is DogearError {
  return error instanceof DogearError && error.code === code;
}

/** PostgreSQL's error codes, under its own condition names. */
const SQLSTATES = {
  protocol_violation: '08P01',
  feature_not_supported: '0A000',
  cardinality_violation: '21000',
  string_data_right_truncation: '22001',
  numeric_value_out_of_range: '22003',
  null_value_not_allowed: '22004',
  invalid_datetime_format: '22007',
  datetime_field_overflow: '22008',
  invalid_time_zone_displacement_value: '22009',
  substring_error: '22011',
  division_by_zero: '22012',
  invalid_preceding_or_following_size: '22013',
  invalid_argument_for_ntile_function: '22014',
  interval_field_overflow: '22015',
  invalid_argument_for_nth_value_function: '22016',
  invalid_use_of_escape_character: '2200C',
  sequence_generator_limit_exceeded: '2200H',
  invalid_regular_expression: '2201B',
  invalid_argument_for_logarithm: '2201E',
  invalid_argument_for_power_function: '2201F',
  invalid_argument_for_width_bucket_function: '2201G',
  invalid_row_count_in_limit_clause: '2201W',
  invalid_row_count_in_result_offset_clause: '2201X',
  character_not_in_repertoire: '22021',
  invalid_parameter_value: '22023',
  invalid_escape_sequence: '22025',
  array_subscript_error: '2202E',
  invalid_text_representation: '22P02',
  untranslatable_character: '22P05',
  not_null_violation: '23502',
  foreign_key_violation: '23503',
  unique_violation: '23505',
  check_violation: '23514',
  active_sql_transaction: '25001',
  read_only_sql_transaction: '25006',
  dependent_objects_still_exist: '2BP01',
  invalid_schema_name: '3F000',
  syntax_error: '42601',
  windowing_error: '42P20',
  invalid_recursion: '42P19',
  invalid_name: '42602',
  duplicate_column: '42701',
  ambiguous_column: '42702',
  undefined_column: '42703',
  undefined_object: '42704',
  duplicate_object: '42710',
  duplicate_alias: '42712',
  ambiguous_function: '42725',
  grouping_error: '42803',
  datatype_mismatch: '42804',
  wrong_object_type: '42809',
  invalid_foreign_key: '42830',
  cannot_coerce: '42846',
  generated_always: '428C9',
  undefined_function: '42883',
  undefined_table: '42P01',
  undefined_parameter: '42P02',
  duplicate_table: '42P07',
  invalid_column_reference: '42P10',
  invalid_table_definition: '42P16',
  invalid_object_definition: '42P17',
  indeterminate_datatype: '42P18',
  configuration_limit_exceeded: '53400',
  program_limit_exceeded: '54000',
  statement_too_complex: '54001',
  too_many_arguments: '54023',
  too_many_columns: '54011',
  object_not_in_prerequisite_state: '55000',
  query_canceled: '57014',
} as const;

export type Condition = keyof typeof SQLSTATES;

export function sqlError(condition: Condition, message: string, details: ErrorDetails = {}): DogearError {
  return new DogearError('sql_error', message, { sqlstate: SQLSTATES[condition], ...details });
}

export function limitError(condition: Condition, message: string, details: ErrorDetails = {}): DogearError {
  return new DogearError('limit_exceeded', message, { sqlstate: SQLSTATES[condition], ...details });
}

export function unsupported(feature: string, details: ErrorDetails = {}): DogearError {
  return sqlError('feature_not_supported', `${feature} is not supported`, details);
}

/** Users' text as it appears in a message: quoted, and cut short. */
export function quoted(text: string): string {
  return `"${text.length > 100 ? `${text.slice(0, 100).toWellFormed()}...` : text}"`;
}

export function invalidInput(type: string, text: string, condition: Condition = 'invalid_text_representation') {
  return sqlError(condition, `invalid input syntax for type ${type}: ${quoted(text)}`);
}

/** What a caller is told of a bug. Its own message may hold anything, and goes only to the log. */
export const INTERNAL_ERROR = {
  code: 'internal_error',
  detail: 'Dogear failed unexpectedly; its log has the details',
} as const;

export function reusedIdempotencyKey(): DogearError {
  return new DogearError('bad_request', 'this Idempotency-Key was already used for a different request');
}

export function divisionByZero(): DogearError {
  return sqlError('division_by_zero', 'division by zero');
}

export function outOfRange(type: string): DogearError {
  return sqlError('numeric_value_out_of_range', `${type} out of range`);
}

/** Refuses stored data that a later release wrote, so that a retry can reach a process that reads it. */
export function checkVersion(what: string, found: number, known: number): void {
  if (found > known) {
    throw new DogearError('version_too_new', `${what} has format version ${found}; this process reads up to ${known}`);
  }
}

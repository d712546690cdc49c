import type * as pg from 'libpg-query';
import type { Automatic, Level, Template } from '../../storage/partitions/definition.js';
import type { TableColumn } from '../../storage/table.js';
import { DAY_MICROS } from '../../types/calendar.js';
import { formatDecimal, isSpecial, normalize, parseDecimal } from '../../types/decimal.js';
import { hasCode, limitError, quoted, sqlError, unsupported } from '../../types/errors.js';
import { infinitySign, intervalFields, parseInterval } from '../../types/interval.js';
import { type TypeName, TYPES } from '../../types/sql-type.js';
import { namesOf, parseSql, refuse, required } from '../parse.js';
import { countOption, flagOption, invalidOption, type OptionName, type Options } from './options.js';

type Columns = readonly Pick<TableColumn, 'name' | 'type'>[];

/** As in PostgreSQL. */
const KEY_COLUMNS = 32;

/** Weeks start on Mondays, as for date_trunc. */
const FIRST_MONDAY = 4n;

function keyPosition(columns: Columns, { name, expr, collation, opclass }: pg.PartitionElem): number {
  refuse({ 'COLLATE in a partition key': collation, 'an operator class': opclass });
  const names = expr && 'ColumnRef' in expr ? namesOf(expr.ColumnRef.fields) : [];
  if (name === undefined && names.length !== 1) {
    const hint = `Partition by a column. For months, use RANGE with partition_interval = '1 month'.`;
    throw unsupported('an expression as a partition key', { hint });
  }
  const wanted = name ?? names[0];
  const position = columns.findIndex((column) => column.name === wanted);
  if (position < 0)
    throw sqlError('undefined_column', `column ${quoted(wanted)} named in partition key does not exist`);
  const type = columns[position].type.name;
  if (TYPES[type].incomparable)
    throw sqlError('undefined_object', `a column of type ${type} cannot be a partition key`);
  return position;
}

function bindKey(columns: Columns, { strategy, partParams = [] }: pg.PartitionSpec): Pick<Level, 'method' | 'columns'> {
  const method = required(strategy).replace('PARTITION_STRATEGY_', '').toLowerCase() as Level['method'];
  if (method === 'list' && partParams.length > 1)
    throw sqlError('invalid_object_definition', 'cannot use "list" partition strategy with more than one column');
  if (partParams.length > KEY_COLUMNS)
    throw limitError('too_many_columns', `cannot partition using more than ${KEY_COLUMNS} columns`);
  const elements = partParams.flatMap((node) => ('PartitionElem' in node ? [node.PartitionElem] : []));
  return { method, columns: elements.map((element) => keyPosition(columns, element)) };
}

/** An option whose value is what follows PARTITION BY. */
function parseKey(option: OptionName, text: string): pg.PartitionSpec {
  try {
    const statements = parseSql(`CREATE TABLE t () PARTITION BY ${text}\n USING t`);
    if (statements.length === 1 && 'CreateStmt' in statements[0]) return required(statements[0].CreateStmt.partspec);
  } catch (error) {
    if (!hasCode(error, 'sql_error')) throw error;
  }
  throw invalidOption(
    `${option} must give a method and its columns, not ${quoted(text)}`,
    `For example: ${option} = 'hash (id)'. The methods are range, list and hash.`,
  );
}

function timeSteps(text: string, type: TypeName): Automatic | undefined {
  const interval = intervalFields(parseInterval(/^\s*[a-z]+\s*$/i.test(text) ? `1 ${text}` : text));
  const { months, days, micros } = interval;
  const day = BigInt(DAY_MICROS);
  const length = BigInt(days) * day + micros;
  if (infinitySign(interval) !== 0) return undefined;
  if (months !== 0) return months > 0 && length === 0n ? { kind: 'months', months } : undefined;
  const unit = type === 'date' ? day : 1n;
  if (length <= 0n || length % unit !== 0n) return undefined;
  const origin = length % (7n * day) === 0n ? FIRST_MONDAY * day : 0n;
  return { kind: 'step', step: String(length / unit), origin: String(origin / unit) };
}

function numberSteps(text: string, type: TypeName): Automatic | undefined {
  const step = normalize(parseDecimal(text));
  const fits = !isSpecial(step) && step.units > 0n && (type === 'numeric' || step.scale === 0);
  return fits ? { kind: 'step', step: formatDecimal(step), origin: '0' } : undefined;
}

function bindSteps(option: OptionName, text: string, types: readonly TypeName[]): Automatic {
  const [type] = types;
  const isTime = ['date', 'timestamp', 'timestamptz'].includes(type);
  if (types.length > 1 || !(isTime || ['smallint', 'integer', 'bigint', 'numeric'].includes(type)))
    throw invalidOption(`${option} needs a key of one column: a date, a timestamp, a whole number or a numeric`);
  try {
    // A bare number would be read as seconds.
    const steps = isTime ? Number.isNaN(Number(text)) && timeSteps(text, type) : numberSteps(text, type);
    if (steps) return steps;
  } catch (error) {
    if (!hasCode(error, 'sql_error')) throw error;
  }
  throw invalidOption(
    `${quoted(text)} is not a ${option} for a key of type ${type}`,
    isTime
      ? `Give whole months, or a fixed length: '1 month', '7 days'.`
      : 'Give a step above zero that fits the type.',
  );
}

/** The options of the first level, or with `sub` those of the second. */
export function levelOptions(prefix: '' | 'sub') {
  return {
    by: `${prefix}partition_by`,
    hash: `${prefix}partitions`,
    range: `${prefix}partition_interval`,
    list: `${prefix}partition_per_value`,
  } as const;
}

/**
 * A level, from a PARTITION BY clause or the option that stands for it. One from the option makes its own partitions,
 * so a list is automatic unless it says otherwise.
 */
export function bindLevel(
  columns: Columns,
  options: Options,
  prefix: '' | 'sub',
  clause?: pg.PartitionSpec,
): Template | undefined {
  const names = levelOptions(prefix);
  const written = options[names.by];
  if (clause && written !== undefined) throw invalidOption(`give either PARTITION BY or ${names.by}, not both`);
  const spec = written === undefined ? clause : parseKey(names.by, written);
  const key = spec && bindKey(columns, spec);
  for (const method of ['hash', 'range', 'list'] as const) {
    if (names[method] in options && key?.method !== method)
      throw invalidOption(`${names[method]} needs ${prefix}partitioning by ${method}`);
  }
  if (!key) return undefined;
  if (key.method === 'hash') return { ...key, count: countOption(options, names.hash) };
  if (key.method === 'list')
    return (flagOption(options, names.list) ?? !clause) ? { ...key, automatic: { kind: 'value' } } : key;
  const interval = options[names.range];
  const types = key.columns.map((position) => columns[position].type.name);
  return interval === undefined ? key : { ...key, automatic: bindSteps(names.range, interval, types) };
}

import type { TypeName as TypeNode } from 'libpg-query';
import { moreDimensions } from '../../types/array.js';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import { arrayOf, type ElementType, type SqlType, type TypeName, TYPES } from '../../types/sql-type.js';
import { builtInName } from '../parse.js';
import { LEFT_OUT_TYPES } from './left-out.js';

/** By PostgreSQL's internal names, to which its parser reduces the SQL spellings. */
const SUPPORTED = new Map<string, ElementType>([
  ['bool', 'boolean'],
  ['int2', 'smallint'],
  ['int4', 'integer'],
  ['int8', 'bigint'],
  ['numeric', 'numeric'],
  ['float4', 'real'],
  ['float8', 'double precision'],
  ['text', 'text'],
  ['varchar', 'varchar'],
  ['date', 'date'],
  ['timestamp', 'timestamp'],
  ['timestamptz', 'timestamptz'],
  ['time', 'time'],
  ['interval', 'interval'],
  ['bpchar', 'bpchar'],
  ['uuid', 'uuid'],
  ['bytea', 'bytea'],
  ['json', 'json'],
  ['jsonb', 'jsonb'],
]);

/** `float8(x)` is a cast, where no function has the type's name. */
export function typeNamed(name: string): ElementType | undefined {
  return SUPPORTED.get(name);
}

const STANDARD_NAMES: Partial<Record<TypeName, string>> = {
  varchar: 'character varying',
  bpchar: 'character',
  time: 'time without time zone',
  timestamp: 'timestamp without time zone',
  timestamptz: 'timestamp with time zone',
};

/** The name that PostgreSQL prints for a type. */
export function standardName(type: TypeName): string {
  const { element } = TYPES[type];
  return element ? `${standardName(element)}[]` : (STANDARD_NAMES[type] ?? type);
}

export function internalName(type: TypeName): string {
  const { element } = TYPES[type];
  return element ? `_${internalName(element)}` : ([...SUPPORTED].find(([, each]) => each === type)?.[0] ?? type);
}

function within(what: string, value: number, least: number, greatest: number): number {
  if (value >= least && value <= greatest) return value;
  throw sqlError('invalid_parameter_value', `${what} ${value} must be between ${least} and ${greatest}`);
}

export function checkedModifiers(name: ElementType, [first, ...rest]: number[]): number[] {
  if (name === 'numeric' && rest.length <= 1) {
    return [within('numeric precision', first, 1, 1000), within('numeric scale', rest.at(0) ?? 0, -1000, 1000)];
  }
  if (name.endsWith('char') && rest.length === 0) return [within(`${name} length`, first, 1, 10_485_760)];
  if (name === 'interval') return [first, Math.min(rest.at(0) ?? 6, 6)];
  if (name.startsWith('time') && rest.length === 0) return [Math.min(first, 6)];
  throw sqlError('syntax_error', `invalid type modifier for type ${name}`);
}

export function bindType({ names, typmods, arrayBounds }: TypeNode): SqlType {
  const written = builtInName(names);
  if (arrayBounds && arrayBounds.length > 1) throw moreDimensions();
  // The internal name of an array type is that of its element after an underscore.
  const bare = written.replace(/^_/, '');
  const element = SUPPORTED.get(bare);
  if (!element) {
    if (LEFT_OUT_TYPES.test(bare)) throw unsupported(`type ${written}`);
    throw sqlError('undefined_object', `type ${quoted(written)} does not exist`);
  }
  const name = arrayBounds || bare !== written ? arrayOf(element) : element;
  if (!typmods) return { name };
  const numbers = typmods.map((node) => ('A_Const' in node && node.A_Const.ival ? (node.A_Const.ival.ival ?? 0) : NaN));
  return { name, modifiers: checkedModifiers(element, numbers) };
}

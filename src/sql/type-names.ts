import type { TypeName as TypeNode } from 'libpg-query';
import { quoted, sqlError, unsupported } from '../types/errors.js';
import type { SqlType, TypeName } from '../types/sql-type.js';
import { namesOf } from './parse.js';

/** By PostgreSQL's internal names, to which its parser reduces the SQL spellings. */
const SUPPORTED = new Map<string, TypeName>([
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
]);

const UNSUPPORTED =
  /^(bpchar|char|name|time|timetz|interval|uuid|bytea|jsonb?|(small|big)?serial\d?|money|bit|varbit|inet|cidr|xml|oid)$/;

function within(what: string, value: number, least: number, greatest: number): number {
  if (value >= least && value <= greatest) return value;
  throw sqlError('invalid_parameter_value', `${what} ${value} must be between ${least} and ${greatest}`);
}

function checkedModifiers(name: TypeName, [first, ...rest]: number[]): number[] {
  if (name === 'numeric' && rest.length <= 1) {
    return [within('numeric precision', first, 1, 1000), within('numeric scale', rest.at(0) ?? 0, -1000, 1000)];
  }
  if (name === 'varchar' && rest.length === 0) return [within('varchar length', first, 1, 10_485_760)];
  if (name.startsWith('timestamp') && rest.length === 0) return [Math.min(first, 6)];
  throw sqlError('syntax_error', `invalid type modifier for type ${name}`);
}

export function bindType({ names, typmods, arrayBounds }: TypeNode): SqlType {
  const written = namesOf(names)
    .join('.')
    .replace(/^pg_catalog\./, '');
  if (arrayBounds) throw unsupported('an array type');
  const name = SUPPORTED.get(written);
  if (!name) {
    if (UNSUPPORTED.test(written)) throw unsupported(`type ${written === 'bpchar' ? 'character' : written}`);
    throw sqlError('undefined_object', `type ${quoted(written)} does not exist`);
  }
  if (!typmods) return { name };
  const numbers = typmods.map((node) => ('A_Const' in node && node.A_Const.ival ? (node.A_Const.ival.ival ?? 0) : NaN));
  return { name, modifiers: checkedModifiers(name, numbers) };
}

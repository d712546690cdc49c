import type * as pg from 'libpg-query';
import type { Counter } from '../../storage/table.js';
import { sqlError, unsupported } from '../../types/errors.js';
import { parseInteger } from '../../types/integer.js';
import type { TypeName } from '../../types/sql-type.js';
import { required } from '../parse.js';

export type NewCounter = Omit<Counter, 'id' | 'name'>;

/** A null is an option without a number, as in NO MAXVALUE or a bare RESTART. */
export type CounterOptions = Partial<
  Record<'start' | 'increment' | 'minvalue' | 'maxvalue' | 'restart', bigint | null>
> &
  Pick<Counter, 'identity'>;

const BITS: Partial<Record<TypeName, bigint>> = { smallint: 15n, integer: 31n, bigint: 63n };

export function identityOf(letter: string): Counter['identity'] {
  return letter === 'a' ? 'always' : 'by default';
}

function numberOf(node: pg.Node): bigint {
  if ('Integer' in node) return BigInt(node.Integer.ival ?? 0);
  return parseInteger('Float' in node ? required(node.Float.fval) : '', 'bigint');
}

/** Numbers are never handed out ahead of a commit, so CACHE changes nothing. */
export function bindCounterOptions(nodes: readonly pg.Node[] = []): CounterOptions {
  const options: CounterOptions = {};
  for (const { defname: name = '', arg } of nodes.flatMap((node) => ('DefElem' in node ? [node.DefElem] : []))) {
    if (name in options) throw sqlError('syntax_error', 'conflicting or redundant options');
    if (name === 'start' || name === 'increment' || name === 'minvalue' || name === 'maxvalue' || name === 'restart')
      options[name] = arg ? numberOf(arg) : null;
    else if (name === 'generated')
      Object.assign(options, { identity: identityOf(String.fromCharCode(Number(numberOf(required(arg))))) });
    else if (name !== 'cache' && !(name === 'cycle' && arg && 'Boolean' in arg && !arg.Boolean.boolval))
      throw unsupported(`the sequence option ${name.replace('_', ' ').toUpperCase()}`);
  }
  return options;
}

function invalid(message: string) {
  return sqlError('invalid_parameter_value', message);
}

/** The least and greatest numbers of a counter's type. */
export function counterRange(type: TypeName): [bigint, bigint] {
  const bits = BITS[type];
  if (bits === undefined) throw invalid('identity column type must be smallint, integer, or bigint');
  return [-(2n ** bits), 2n ** bits - 1n];
}

/** A counter with these options, and otherwise those that it had `before`. */
export function counterWith(type: TypeName, options: CounterOptions, before?: NewCounter): NewCounter {
  const [least, greatest] = counterRange(type);
  const choose = (given: bigint | null | undefined, kept: string | undefined, usual: bigint) =>
    given ?? (given === null || kept === undefined ? usual : BigInt(kept));
  const increment = choose(options.increment, before?.increment, 1n);
  const min = choose(options.minvalue, before?.min, increment > 0n ? 1n : least);
  const max = choose(options.maxvalue, before?.max, increment > 0n ? greatest : -1n);
  const start = choose(options.start, before?.start, increment > 0n ? min : max);
  if (increment === 0n) throw invalid('INCREMENT must not be zero');
  if (min < least || max > greatest) throw invalid(`MINVALUE and MAXVALUE must be in the range of type ${type}`);
  if (min >= max) throw invalid(`MINVALUE (${min}) must be less than MAXVALUE (${max})`);
  for (const [option, value] of [['START', start] as const, ['RESTART', options.restart ?? start] as const])
    if (value < min || value > max) throw invalid(`${option} value (${value}) must be from ${min} to ${max}`);
  const identity = options.identity ?? before?.identity;
  return { identity, start: String(start), increment: String(increment), min: String(min), max: String(max) };
}

import type * as pg from 'libpg-query';
import { quoted, sqlError } from '../../types/errors.js';
import { TYPES } from '../../types/sql-type.js';
import { namesOf, required } from '../parse.js';

const NAMES = [
  'partition_by',
  'partitions',
  'partition_interval',
  'partition_per_value',
  'subpartition_by',
  'subpartitions',
  'subpartition_interval',
  'subpartition_per_value',
  'split',
] as const;

export type OptionName = (typeof NAMES)[number];

/** The options of `WITH (...)` or `SET (...)` that concern partitions, as text. */
export type Options = Partial<Record<OptionName, string>>;

export function invalidOption(message: string, hint?: string) {
  return sqlError('invalid_parameter_value', message, { hint });
}

/** An option without a value is true. */
function valueText(node: pg.Node | undefined): string {
  if (!node) return 'true';
  if ('Integer' in node) return String(node.Integer.ival ?? 0);
  if ('Float' in node) return required(node.Float.fval);
  if ('TypeName' in node) return namesOf(node.TypeName.names).join('.');
  return namesOf([node])[0];
}

export function takeOptions(nodes: readonly pg.Node[] = []): { options: Options; others?: pg.Node[] } {
  const options: Options = {};
  const others = nodes.filter((node) => {
    if (!('DefElem' in node)) return true;
    const { defname, defnamespace, arg } = node.DefElem;
    const name = NAMES.find((each) => each === defname);
    if (!name || defnamespace) return true;
    if (name in options) throw invalidOption(`${name} is specified more than once`);
    options[name] = valueText(arg);
    return false;
  });
  return { options, others: others.length > 0 ? others : undefined };
}

/** Refuses the first option that is not among those allowed. `where` ends the message. */
export function allowOnly(options: Options, allowed: readonly OptionName[], where: string): void {
  const extra = NAMES.find((name) => name in options && !allowed.includes(name));
  if (extra) throw invalidOption(`the option ${extra} cannot be given ${where}`);
}

export function countOption(options: Options, name: OptionName): number | undefined {
  const text = options[name];
  if (text === undefined) return undefined;
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw invalidOption(`${name} must be a whole number above zero, not ${quoted(text)}`);
}

export function flagOption(options: Options, name: OptionName): boolean | undefined {
  const text = options[name];
  try {
    return text === undefined ? undefined : TYPES.boolean.parse(text) === 1;
  } catch {
    throw invalidOption(`${name} must be true or false, not ${quoted(text ?? '')}`);
  }
}

import type * as pg from 'libpg-query';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import type { Binding } from '../binding.js';
import { required } from '../parse.js';

export interface ExplainOptions {
  readonly format: 'text' | 'json';
  readonly analyze: boolean;
  readonly trace: boolean;
  readonly verbose: boolean;
  readonly costs: boolean;
  readonly timing: boolean;
  readonly summary: boolean;
}

const SWITCHES = ['analyze', 'trace', 'verbose', 'costs', 'timing', 'summary', 'buffers', 'settings', 'wal', 'memory'];

const BOOLEANS = new Map(Object.entries({ true: true, on: true, false: false, off: false }));

export function booleanOf({ defname, arg }: pg.DefElem): boolean {
  if (!arg) return true;
  const number = 'Integer' in arg ? (arg.Integer.ival ?? 0) : undefined;
  if (number === 0 || number === 1) return number === 1;
  const value = 'String' in arg ? BOOLEANS.get(arg.String.sval?.toLowerCase() ?? '') : undefined;
  if (value === undefined) throw sqlError('syntax_error', `${required(defname)} requires a Boolean value`);
  return value;
}

function formatOf({ arg }: pg.DefElem): ExplainOptions['format'] {
  if (!arg) throw sqlError('syntax_error', 'format requires a parameter');
  const format = 'String' in arg ? (arg.String.sval ?? '') : '';
  if (format === 'text' || format === 'json') return format;
  if (format === 'xml' || format === 'yaml') throw unsupported(`EXPLAIN (FORMAT ${format.toUpperCase()})`);
  throw sqlError('invalid_parameter_value', `unrecognized value for EXPLAIN option "format": ${quoted(format)}`);
}

export function bindExplainOptions(binding: Binding, nodes: readonly pg.Node[] = []): ExplainOptions {
  const switches = new Map<string, boolean>();
  let format: ExplainOptions['format'] = 'text';
  for (const option of nodes.flatMap((node) => ('DefElem' in node ? [node.DefElem] : []))) {
    const name = required(option.defname);
    binding.nested(option.location, () => {
      if (name === 'format') format = formatOf(option);
      else if (SWITCHES.includes(name)) switches.set(name, booleanOf(option));
      else if (name === 'generic_plan' || name === 'serialize') throw unsupported(`EXPLAIN (${name.toUpperCase()})`);
      else throw sqlError('syntax_error', `unrecognized EXPLAIN option ${quoted(name)}`);
    });
  }
  const { analyze = false, trace = false, verbose = false, costs = true, ...rest } = Object.fromEntries(switches);
  const { timing = analyze, summary = analyze } = rest;
  const needsAnalyze = ['timing', 'wal'].find((name) => switches.get(name) && !analyze);
  if (needsAnalyze) {
    throw sqlError('invalid_parameter_value', `EXPLAIN option ${needsAnalyze.toUpperCase()} requires ANALYZE`);
  }
  if (trace && analyze) {
    throw sqlError('invalid_parameter_value', 'EXPLAIN options TRACE and ANALYZE cannot be used together');
  }
  return { format, analyze, trace, verbose, costs, timing, summary };
}

import { call, literal } from '../expressions/expression.js';
import { whole } from '../types/decimal.js';
import { reference } from './attribute.js';
import { filtered, type Logical, type LogicalOf } from './logical.js';
import { numbering } from './window.js';

/** A LIMIT on each partition of a window, as a filter on row numbers. */
export function numberedLimit(
  { offset, count }: LogicalOf<'limit'>,
  window: Pick<LogicalOf<'window'>, 'input' | 'partition' | 'order'>,
): Logical {
  const position = numbering('row_number');
  const test = (name: string, rows: number) => call(name, reference(position), literal(whole(rows), 'bigint'));
  const wanted = [...(offset > 0 ? [test('>', offset)] : []), ...(count === null ? [] : [test('<=', offset + count)])];
  return filtered({ kind: 'window', ...window, calls: [position] }, wanted);
}

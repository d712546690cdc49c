import type * as pg from 'libpg-query';
import { requireTable } from '../../storage/snapshot.js';
import type { TableDefinition } from '../../storage/table.js';
import type { Binding } from '../binding.js';
import { refuse, required } from '../parse.js';
import { relationName, writableName } from '../qualified-names.js';
import type { Elements, NewColumn } from './bind-column-definition.js';
import type { NewCheck } from './bind-constraint.js';
import type { NewIndex } from './bind-index.js';

/** The parser's bits for what is included. The others stand for things that no table here has. */
const INCLUDING = { constraints: 1 << 2, defaults: 1 << 3, identity: 1 << 5, indexes: 1 << 6 };

/** `LIKE table` among the elements of a new table. */
export function bindLike(binding: Binding, { relation, options = 0 }: pg.TableLikeClause): Elements {
  const name = writableName(relationName(required(relation)));
  binding.reads.names.add(name);
  const source: Partial<TableDefinition> & Pick<TableDefinition, 'columns'> =
    binding.snapshot.views.get(name) ?? requireTable(binding.snapshot, name);
  const includes = (what: keyof typeof INCLUDING) => (options & INCLUDING[what]) !== 0;
  const columns = source.columns.map(({ default: sql, counter, ...column }): NewColumn => {
    const isSerial = counter && !counter.identity;
    refuse({
      'INCLUDING DEFAULTS with a serial column, which would share its sequence,': isSerial && includes('defaults'),
    });
    return {
      ...column,
      ...(sql && includes('defaults') && { default: sql }),
      ...(counter?.identity && includes('identity') && { counter }),
    };
  });
  const checks = (source.checks ?? []).map((check): NewCheck => ({ kind: 'check', ...check }));
  const declared = (source.indexes ?? []).filter(({ forViews }) => !forViews);
  const indexes = declared.map(({ keys, unique, constraint }): NewIndex => {
    const named = keys.map(({ column, ...direction }) => ({ name: columns[column].name, ...direction }));
    return { kind: 'index', keys: named, unique, constraint };
  });
  return {
    columns,
    constraints: [...(includes('constraints') ? checks : []), ...(includes('indexes') ? indexes : [])],
  };
}

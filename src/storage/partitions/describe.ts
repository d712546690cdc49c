import { quoteLiteral } from '../../functions/text/quoting.js';
import { type TypeName, TYPES } from '../../types/sql-type.js';
import { type Bound, MINVALUE, type RangeEnd } from './definition.js';

function datumText(datum: RangeEnd | null, type: TypeName): string {
  if (typeof datum === 'number') return datum === MINVALUE ? 'MINVALUE' : 'MAXVALUE';
  const isBare = type === 'boolean' || (TYPES[type].category === 'number' && /^-?[\d.]+$/.test(datum ?? ''));
  return datum !== null && isBare ? datum : quoteLiteral(datum);
}

/** As CREATE TABLE ... PARTITION OF takes it. */
export function boundText(bound: Bound, types: readonly TypeName[]): string {
  const row = (ends: readonly RangeEnd[]) => `(${ends.map((end, at) => datumText(end, types[at])).join(', ')})`;
  switch (bound.kind) {
    case 'range':
      return `FOR VALUES FROM ${row(bound.from)} TO ${row(bound.to)}`;
    case 'list':
      return `FOR VALUES IN (${bound.values.map((value) => datumText(value, types[0])).join(', ')})`;
    case 'hash':
      return `FOR VALUES WITH (modulus ${bound.modulus}, remainder ${bound.remainder})`;
    case 'default':
      return 'DEFAULT';
  }
}

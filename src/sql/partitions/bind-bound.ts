import type * as pg from 'libpg-query';
import { evaluateConstant } from '../../expressions/kernel.js';
import { compareKeys, keyTypes, listKey, parseRange } from '../../storage/partitions/bounds.js';
import {
  type Bound,
  type Level,
  MAXVALUE,
  MINVALUE,
  type RangeBound,
  type RangeEnd,
} from '../../storage/partitions/definition.js';
import type { TableColumn, TableDefinition } from '../../storage/table.js';
import { limitError, quoted, sqlError, unsupported } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import { TYPES, type Value } from '../../types/sql-type.js';
import type { Binding } from '../binding.js';
import { plainClause } from '../clause.js';
import { nodesIn } from '../definitions/source-text.js';
import { locationOf, namesOf } from '../parse.js';
import { ExpressionBinder } from '../scalars/bind-expression.js';
import { Scope } from '../scope.js';
import { outermost } from '../select/bind-select.js';
import { canCoerce, coerceAndFit } from '../typing/coercion.js';

function invalidBound(message: string) {
  return sqlError('invalid_table_definition', message);
}

function bindValue(binding: Binding, { name, type }: TableColumn, node: pg.Node): Value | null {
  return binding.nested(locationOf(node), () => {
    if (nodesIn(node).some((part) => 'SubLink' in part || 'ColumnRef' in part))
      throw unsupported('a column or subquery in a partition bound');
    const value = new ExpressionBinder(plainClause('partition bound', outermost(binding), Scope.EMPTY)).bind(node);
    if (canCoerce(value.type, type.name, 'assignment'))
      return evaluateConstant(coerceAndFit(value, type, 'assignment'));
    throw sqlError(
      'datatype_mismatch',
      `specified value cannot be cast to type ${type.name} for column ${quoted(name)}`,
    );
  });
}

function bindEnds(binding: Binding, key: readonly TableColumn[], side: string, nodes: readonly pg.Node[] = []) {
  if (nodes.length !== key.length) throw invalidBound(`${side} must specify exactly one value per partitioning column`);
  const ends = nodes.map((node, at): RangeEnd => {
    const word = 'ColumnRef' in node ? namesOf(node.ColumnRef.fields).join('.') : undefined;
    if (word === 'minvalue' || word === 'maxvalue') return word === 'minvalue' ? MINVALUE : MAXVALUE;
    const value = bindValue(binding, key[at], node);
    if (value === null) throw sqlError('invalid_object_definition', 'cannot specify NULL in range bound');
    return TYPES[key[at].type.name].format(value);
  });
  const open = ends.findIndex((end) => typeof end === 'number');
  if (open < 0 || ends.slice(open).every((end) => end === ends[open])) return ends;
  const word = ends[open] === MINVALUE ? 'MINVALUE' : 'MAXVALUE';
  throw sqlError('datatype_mismatch', `every bound following ${word} must also be ${word}`);
}

function bindHash({ modulus = 0, remainder = 0 }: pg.PartitionBoundSpec): Bound {
  if (modulus <= 0) throw invalidBound('modulus for hash partition must be an integer value greater than zero');
  if (remainder >= modulus) throw invalidBound('remainder for hash partition must be less than modulus');
  if (modulus <= LIMITS.partitions) return { kind: 'hash', modulus, remainder };
  throw limitError('program_limit_exceeded', `the modulus of a hash partition may be at most ${LIMITS.partitions}`);
}

/** What follows a partition's name: FOR VALUES or DEFAULT. */
export function bindBound(binding: Binding, table: TableDefinition, level: Level, spec: pg.PartitionBoundSpec): Bound {
  const { method } = level;
  if (spec.is_default) {
    if (method === 'hash') throw invalidBound('a hash-partitioned table may not have a default partition');
    return { kind: 'default' };
  }
  if (spec.strategy !== method[0]) throw invalidBound(`invalid bound specification for a ${method} partition`);
  if (method === 'hash') return bindHash(spec);
  const key = level.columns.map((position) => table.columns[position]);
  const types = keyTypes(table, level);
  if (method === 'list') {
    const values = (spec.listdatums ?? []).map((node) => bindValue(binding, key[0], node));
    const distinct = [...new Map(values.map((value) => [listKey(value, types[0]), value])).values()];
    return { kind: 'list', values: distinct.map((value) => (value === null ? null : TYPES[types[0]].format(value))) };
  }
  const [from, to] = [bindEnds(binding, key, 'FROM', spec.lowerdatums), bindEnds(binding, key, 'TO', spec.upperdatums)];
  const bound: RangeBound = { kind: 'range', from, to };
  const range = parseRange(bound, types);
  if (compareKeys(range.from, range.to) < 0) return bound;
  throw sqlError('invalid_object_definition', 'empty range bound specified for the partition: FROM must be below TO');
}

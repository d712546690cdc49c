import { call } from '../expressions/expression.js';
import { STORED_TEXT } from '../functions/stored-text.js';
import { inlineShared } from '../optimizer/inline-shared.js';
import { HAS_LOOKALIKES } from '../optimizer/predicates.js';
import { type Attribute, computed, newId, reference, unchanged } from '../plan/attribute.js';
import { extended, type Logical, outputIds, type Query, type ResultColumn } from '../plan/logical.js';
import { inputsOf, mapInputs } from '../plan/traverse.js';
import { withLeafColumn } from '../storage/partitions/leaf-column.js';
import { requireTable, type Snapshot } from '../storage/snapshot.js';
import { quoted, sqlError, unsupported } from '../types/errors.js';
import type { Split } from './records.js';

/** The rows in the order of the keys, and otherwise as they were. The last key becomes a last column. */
function groupedBy({ plan, columns }: Query, keys: readonly Attribute[], extend = (input: Logical) => input): Query {
  const order = keys.map(({ id }) => ({ id, descending: false, nullsFirst: false }));
  // A sort keeps ties in their order, so two in a row are one with the keys of both.
  const sorted: Logical =
    plan.kind === 'sort' && plan.top === undefined
      ? { ...plan, input: extend(plan.input), keys: [...order, ...plan.keys] }
      : { kind: 'sort', input: extend(plan), keys: order };
  return { plan: sorted, columns: [...columns, { ...keys[keys.length - 1], name: '' }] };
}

function byValue(query: Query, names: readonly ResultColumn[], name: string): Query {
  const column = query.columns.find((_, at) => names[at].name === name);
  if (!column) {
    throw sqlError('undefined_column', `the query's result has no column ${quoted(name)}`, {
      hint: `Its columns are ${names.map((each) => quoted(each.name)).join(', ')}.`,
    });
  }
  const { id, type } = column;
  if (!HAS_LOOKALIKES.includes(type) && type !== 'bpchar') return groupedBy(query, [{ id, type }]);
  const text = computed(call(STORED_TEXT, reference(column)));
  return groupedBy(query, [column, { id: text.id, type: 'text' }], (input) => extended(input, [text]));
}

function markedScans(node: Logical, leaf: Attribute): number {
  if (node.kind === 'scan') return Number(node.columns.includes(leaf));
  return inputsOf(node).reduce((count, input) => count + markedScans(input, leaf), 0);
}

/** The plan with a column that tells from which leaf of the table with this id each row came, as far up as rows keep to one. */
function withLeaves(node: Logical, table: string, leaf: Attribute): Logical {
  if (node.kind === 'scan' && node.table.id === table)
    return { ...node, table: withLeafColumn(node.table), columns: [...node.columns, leaf] };
  const visit = (input: Logical) => withLeaves(input, table, leaf);
  // What a subquery in an expression reads says nothing of where the row came from.
  const changed =
    node.kind === 'apply' && node.type !== 'inner' ? { ...node, left: visit(node.left) } : mapInputs(node, visit);
  if (changed.kind !== 'project' || !outputIds(changed.input).has(leaf.id)) return changed;
  return { ...changed, columns: [...changed.columns, unchanged(leaf)] };
}

function byPartition(query: Query, snapshot: Snapshot, table: string): Query {
  const { id, partitioning } = requireTable(snapshot, table);
  if (!partitioning) throw sqlError('wrong_object_type', `table ${quoted(table)} is not partitioned`);
  const leaf: Attribute = { id: newId(), type: 'integer' };
  const plan = withLeaves(inlineShared(query.plan), id, leaf);
  if (markedScans(plan, leaf) === 1 && outputIds(plan).has(leaf.id)) return groupedBy({ ...query, plan }, [leaf]);
  throw unsupported(`an export by partition of a query whose rows do not each come from one row of ${quoted(table)}`, {
    hint: 'Name the table once in FROM, with no grouping, DISTINCT or UNION above it. Otherwise use "partition_by".',
  });
}

/** A query whose last column tells each row's file, and which returns the rows of a file together. */
export function splitQuery(query: Query, names: readonly ResultColumn[], snapshot: Snapshot, split: Split): Query {
  return 'column' in split ? byValue(query, names, split.column) : byPartition(query, snapshot, split.table);
}

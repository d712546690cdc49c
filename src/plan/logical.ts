import type { Expression } from '../expressions/expression.js';
import type { AccumulatorKind } from '../functions/accumulators/accumulator.js';
import type { Table } from '../storage/table.js';
import type { TypeName } from '../types/sql-type.js';

/** A column of a logical plan. Its id is unique in the query, so rules can move nodes without renumbering. */
export interface Attribute {
  readonly id: number;
  readonly type: TypeName;
}

export interface Computed {
  readonly id: number;
  readonly expression: Expression;
}

export interface AggregateCall extends Attribute {
  readonly kind: AccumulatorKind;
  /** Null for count(*). */
  readonly argument: Expression | null;
}

export interface Ordering {
  readonly id: number;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export type JoinType = 'inner' | 'left' | 'full';

export type Logical =
  /** `columns` has every column of the table, in order. */
  | { readonly kind: 'scan'; readonly table: Table; readonly columns: readonly Attribute[] }
  | {
      readonly kind: 'values';
      readonly columns: readonly Attribute[];
      readonly rows: readonly (readonly (string | null)[])[];
    }
  | { readonly kind: 'filter'; readonly input: Logical; readonly predicate: Expression }
  | { readonly kind: 'project'; readonly input: Logical; readonly columns: readonly Computed[] }
  | { readonly kind: 'limit'; readonly input: Logical; readonly offset: number; readonly count: number | null }
  | { readonly kind: 'sort'; readonly input: Logical; readonly keys: readonly Ordering[]; readonly top?: number }
  | {
      readonly kind: 'aggregate';
      readonly input: Logical;
      readonly keys: readonly Computed[];
      readonly aggregates: readonly AggregateCall[];
    }
  /** The left side streams, and the right side is the hash table. */
  | {
      readonly kind: 'join';
      readonly type: JoinType;
      readonly left: Logical;
      readonly right: Logical;
      readonly condition: Expression;
    };

export type LogicalOf<Kind extends Logical['kind']> = Extract<Logical, { kind: Kind }>;

export interface ResultColumn {
  readonly name: string;
  readonly type: TypeName;
  /** The numbers in the type's brackets, where the column is a declared one or a cast. */
  readonly modifiers?: readonly number[];
}

/** A bound SELECT: its plan, and which of the plan's columns it returns under which names. */
export interface Query {
  readonly plan: Logical;
  readonly columns: readonly (ResultColumn & { readonly id: number })[];
}

export function attributeOf({ id, expression }: Computed): Attribute {
  return { id, type: expression.type };
}

export function outputOf(node: Logical): readonly Attribute[] {
  switch (node.kind) {
    case 'scan':
    case 'values':
      return node.columns;
    case 'filter':
    case 'limit':
    case 'sort':
      return outputOf(node.input);
    case 'project':
      return node.columns.map(attributeOf);
    case 'aggregate':
      return [...node.keys.map(attributeOf), ...node.aggregates];
    case 'join':
      return [...outputOf(node.left), ...outputOf(node.right)];
  }
}

export function outputIds(node: Logical): Set<number> {
  return new Set(outputOf(node).map(({ id }) => id));
}

export function mapInputs(node: Logical, change: (input: Logical) => Logical): Logical {
  if (node.kind === 'join') return { ...node, left: change(node.left), right: change(node.right) };
  return 'input' in node ? { ...node, input: change(node.input) } : node;
}

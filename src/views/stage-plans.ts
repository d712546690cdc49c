import { call, logical } from '../expressions/expression.js';
import { type Attribute, idsOf, reference, renumbered, unchanged } from '../plan/attribute.js';
import { filtered, joined, type Logical, type LogicalOf, outputOf, projected, share } from '../plan/logical.js';
import { numbering } from '../plan/window.js';
import { stacked } from '../sql/aggregates/grouping.js';
import { withRowIds } from '../storage/row-ids.js';
import type { Table } from '../storage/table.js';
import type { ChangePlans } from './change-plans.js';
import { groupKeys, matching, type Sought, soughtOf, valuesOf } from './lookups.js';
import {
  consolidated,
  DIFF,
  equal,
  identical,
  IS_ADDED,
  IS_REMOVED,
  matchedValue,
  repeated,
  signed,
} from './signed-rows.js';
import type { Stage } from './stage.js';

/** A consolidated change that has been computed, and is not empty. */
export interface KeptChange {
  readonly plan: Logical;
  /** How many rows it adds and removes. */
  readonly added: number;
  readonly removed: number;
  /** Whether any diff is other than 1 or -1. */
  readonly repeats: boolean;
}

export function addedRows({ plan, repeats }: KeptChange): Logical {
  const added = filtered(plan, [IS_ADDED]);
  return repeats ? repeated(added) : added;
}

/** The plans that bring one stage up to date. `table` has its rows from before the write. */
export class StagePlans {
  constructor(
    private readonly stage: Stage,
    private readonly table: Table,
    private readonly plans: ChangePlans,
  ) {}

  /** The whole result. */
  rows(): Logical {
    return this.stage.compute(this.plans.at('after', this.stage.input));
  }

  /** The change of the result, found by computing all of it. */
  recomputedChange(): Logical {
    return this.difference([this.rows()], this.scan(this.stage.columns));
  }

  inputChange(): Logical | undefined {
    const change = this.plans.changeOf(this.stage.input);
    return change && consolidated(change, outputOf(this.stage.input));
  }

  /** The keys of the groups for which the shortcut will not do. Undefined if there can be none. */
  brokenKeys({ plan, removed }: KeptChange): Logical | undefined {
    const { keys, columns, shortcut } = this.stage;
    if (!shortcut?.breaksIf || removed === 0) return undefined;
    const copies = columns.map(renumbered);
    const stored = (id: number) => copies[idsOf(columns).indexOf(id)];
    const sameGroup = keys.map((key) => equal(matchedValue(key), matchedValue(stored(key.id)), true));
    const condition = logical('and', [...sameGroup, ...shortcut.breaksIf(stored)]);
    const breaking = joined('semi', filtered(plan, [IS_REMOVED]), this.scan(copies), condition);
    return projected(breaking, [...keys, DIFF].map(unchanged));
  }

  /** The change of the result. The groups of `broken` rows are computed from the input, and the rest by the shortcut. */
  resultChange(change: KeptChange, broken: Logical | undefined): Logical {
    const { stage, plans } = this;
    const keys = groupKeys(stage.keys);
    const sought = (rows: Logical) => soughtOf(rows, valuesOf(keys));
    const stored = plans.lookups.restricted(this.scan(stage.columns), keys, sought(change.plan));
    const computedFor = (groups: Sought) =>
      stage.compute(plans.lookups.restricted(plans.at('after', stage.input), keys, groups));
    if (!stage.shortcut || (broken && keys.length === 0))
      return this.difference([computedFor(sought(change.plan))], stored);

    const before = share(stored);
    const intact = (rows: Logical) => (broken ? matching('anti', rows, keys, sought(broken)) : rows);
    const merged = stage.shortcut.merge(intact(before), intact(change.plan), intact(addedRows(change)));
    return this.difference(broken ? [merged, computedFor(sought(broken))] : [merged], before);
  }

  /** The row ids of as many stored rows as a change of the result removes. */
  removedRowIds({ plan }: KeptChange): Logical {
    const { columns } = this.stage;
    const rowId = renumbered(DIFF);
    const copies = columns.map(renumbered);
    const stored: Logical = { kind: 'scan', table: withRowIds(this.table), columns: [...copies, rowId] };
    const number = numbering('row_number');
    const copy = numbering('row_number');
    const removed: Logical = {
      kind: 'window',
      input: filtered(plan, [IS_REMOVED]),
      partition: [],
      order: [],
      calls: [number],
    };
    const pairs = joined('inner', removed, stored, logical('and', identical(columns, copies)));
    const counted: Logical = { kind: 'window', input: pairs, partition: [number.id], order: [], calls: [copy] };
    return projected(filtered(counted, [call('<=', reference(copy), call('abs', reference(DIFF)))]), [
      unchanged(rowId),
    ]);
  }

  private scan(columns: readonly Attribute[]): LogicalOf<'scan'> {
    return { kind: 'scan', table: this.table, columns };
  }

  private difference(now: readonly Logical[], before: Logical): Logical {
    const { columns } = this.stage;
    const terms = [...now.map((rows) => signed(rows, 1)), signed(before, -1)];
    return consolidated(stacked(terms, [...columns, DIFF]), columns);
  }
}

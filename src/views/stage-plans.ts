import { call, logical } from '../expressions/expression.js';
import { type Attribute, computed, idsOf, reference, renumbered, unchanged } from '../plan/attribute.js';
import { filtered, joined, type Logical, type LogicalOf, outputOf, projected, share } from '../plan/logical.js';
import { numbering } from '../plan/window.js';
import { stacked } from '../sql/aggregates/grouping.js';
import { withRowIds } from '../storage/row-ids.js';
import type { Table } from '../storage/table.js';
import type { ChangePlans } from './change-plans.js';
import { addedRows, type KeptChange } from './kept-change.js';
import { groupKeys, matching, type Sought, soughtOf, valuesOf } from './lookups.js';
import { DIFF, equal, identical, IS_REMOVED, matchedValue, signed } from './signed-rows.js';
import type { RowTest, Stage } from './stage.js';

/** The plans that bring one stage up to date. `table` has its rows from before the write. No change is consolidated yet. */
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

  /** Without the rows that are known to make no difference. */
  inputChange(): Logical | undefined {
    const { input, shortcut } = this.stage;
    const change = this.plans.changeOf(input);
    if (!change) return undefined;
    const telling = shortcut?.ignoresIf ? this.tested('anti', change, shortcut.ignoresIf) : change;
    return projected(telling, [...outputOf(input), DIFF].map(unchanged));
  }

  /** The keys of the groups for which the shortcut will not do. Undefined if there can be none. */
  brokenKeys({ plan, removed }: KeptChange): Logical | undefined {
    const { keys, shortcut } = this.stage;
    if (!shortcut?.breaksIf || removed === 0) return undefined;
    return projected(
      this.tested('semi', filtered(plan, [IS_REMOVED]), shortcut.breaksIf),
      [...keys, DIFF].map(unchanged),
    );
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

    const before = change.plan.kind === 'values' ? stored : share(stored);
    const intact = (rows: Logical) => (broken ? matching('anti', rows, keys, sought(broken)) : rows);
    const merged = stage.shortcut.merge(intact(before), intact(change.plan), intact(addedRows(change)));
    return this.difference(broken ? [merged, computedFor(sought(broken))] : [merged], before);
  }

  /**
   * For a change of the result: the ids of the stored rows that equal a removed one, each with the number of that row in the
   * change and how many are to go. For a change that is too large to count in memory, only those that are to go.
   */
  removedRowIds({ plan }: KeptChange): Logical {
    const { columns } = this.stage;
    const [rowId, copies] = [renumbered(DIFF), columns.map(renumbered)];
    const stored: Logical = { kind: 'scan', table: withRowIds(this.table), columns: [...copies, rowId] };
    const [number, copy] = [numbering('row_number'), numbering('row_number')];
    const numbered: Logical =
      plan.kind === 'values'
        ? { ...plan, columns: [...plan.columns, number], rows: plan.rows.map((row, at) => [...row, String(at)]) }
        : { kind: 'window', input: plan, partition: [], order: [], calls: [number] };
    const pairs = joined('inner', filtered(numbered, [IS_REMOVED]), stored, logical('and', identical(columns, copies)));
    const wanted = call('abs', reference(DIFF));
    if (plan.kind === 'values') return projected(pairs, [unchanged(rowId), unchanged(number), computed(wanted)]);
    const counted: Logical = { kind: 'window', input: pairs, partition: [number.id], order: [], calls: [copy] };
    return projected(filtered(counted, [call('<=', reference(copy), wanted)]), [unchanged(rowId)]);
  }

  /** The changed rows that pass a test with some stored row of their group, or with none. */
  private tested(type: 'semi' | 'anti', change: Logical, test: RowTest): Logical {
    const { keys, columns } = this.stage;
    const copies = columns.map(renumbered);
    const stored = (id: number) => copies[idsOf(columns).indexOf(id)];
    const sameGroup = keys.map((key) => equal(matchedValue(key), matchedValue(stored(key.id)), true));
    return joined(type, change, this.scan(copies), logical('and', [...sameGroup, ...test(stored)]));
  }

  private scan(columns: readonly Attribute[]): LogicalOf<'scan'> {
    return { kind: 'scan', table: this.table, columns };
  }

  private difference(now: readonly Logical[], before: Logical): Logical {
    const terms = [...now.map((rows) => signed(rows, 1)), signed(before, -1)];
    return stacked(terms, [...this.stage.columns, DIFF]);
  }
}

import { createHash } from 'node:crypto';
import { TRUE } from '../expressions/expression.js';
import { decorrelate } from '../optimizer/decorrelate/decorrelate.js';
import { inlineShared } from '../optimizer/inline-shared.js';
import { limitWindows } from '../optimizer/limit-windows.js';
import { lower } from '../optimizer/lower/lowering.js';
import { narrowComparisons } from '../optimizer/narrow-comparisons.js';
import { pushFilters } from '../optimizer/push-filters.js';
import { type Attribute, computed, idsOf, reference, renumbered } from '../plan/attribute.js';
import {
  extended,
  type Logical,
  type LogicalOf,
  outputOf,
  projected,
  queryOf,
  type Query,
  type Shared,
} from '../plan/logical.js';
import { allNodes, mapInputs, transformPlans } from '../plan/traverse.js';
import type { Table, TableColumn } from '../storage/table.js';
import { aggregateStages } from './aggregate-stages.js';
import { ChangePlans } from './change-plans.js';
import { withExplicitOrder } from './explicit-order.js';
import { groupKeys, Lookups, servedKeys, soughtOf, valuesOf } from './lookups.js';
import { pruned } from './prune.js';
import { searchableJoin } from './searchable-joins.js';
import { signed } from './signed-rows.js';
import { type Operation, readsInputAgain, type Stage } from './stage.js';
import { windowStage } from './window-stage.js';

/** Some columns of a table, by position, that keeping a view current searches by. */
export interface Search {
  readonly table: string;
  readonly columns: readonly number[];
}

/** How a view is kept current. It follows from the view's query alone, and not from any table's rows. */
export interface Program {
  /** Each reads only those before it. */
  readonly stages: readonly Stage[];
  /** All that the stages read, other stages' too. */
  readonly tables: readonly string[];
  readonly searches: readonly Search[];
  /** A hash of what the stages store. */
  readonly layout: string;
}

export function stageColumns({ columns }: Pick<Stage, 'columns'>): TableColumn[] {
  return columns.map(({ type }, at) => ({ name: `column${at + 1}`, type: { name: type } }));
}

function tablesIn(plan: Logical): string[] {
  return [...new Set([...allNodes(plan)].flatMap((node) => (node.kind === 'scan' ? node.table.name : [])))];
}

function copying(input: Logical, method: Operation['method'] = 'copy'): Operation {
  return { method, input, keys: [], compute: (rows) => rows };
}

/** Cuts a plan at each node that cannot treat a changed row by itself. */
class StageCutter {
  readonly stages: Stage[] = [];
  private readonly shared = new Map<Shared, LogicalOf<'scan'>>();

  constructor(private readonly nameOf: (stage: number) => string) {}

  /** The plan with scans of stages in place of those nodes. */
  cut(node: Logical): Logical {
    switch (node.kind) {
      case 'aggregate':
        return aggregateStages(node, this.unsorted(node.input), (operation) => this.store(operation));
      case 'window':
        return this.store(windowStage(node, this.unsorted(node.input)));
      case 'recursive':
        return this.store(copying(node, 'whole'));
      case 'shared': {
        const scan = this.shared.get(node.source) ?? this.stored(this.cut(node.source.plan));
        this.shared.set(node.source, scan);
        return {
          ...scan,
          columns: scan.columns.map((column, at) => node.columns.at(at) ?? renumbered(column)),
        };
      }
      case 'join':
        return searchableJoin(
          node,
          (input) => this.cut(input),
          (input) => this.stored(input),
        );
      default:
        return mapInputs(node, (input) => this.cut(input));
    }
  }

  private unsorted(input: Logical): Logical {
    return this.cut(input.kind === 'sort' ? input.input : input);
  }

  private stored(input: Logical): LogicalOf<'scan'> {
    return this.store(copying(input));
  }

  private store(operation: Operation): LogicalOf<'scan'> {
    const { keys } = operation;
    const isSearchable = keys.length === 0 || servedKeys(operation.input, groupKeys(keys)).length > 0;
    const input = isSearchable || !readsInputAgain(operation) ? operation.input : this.stored(operation.input);
    const columns = outputOf(operation.compute(input)).map(({ id, type }): Attribute => ({ id, type }));
    // A table needs a column.
    if (columns.length === 0) return this.store({ ...operation, input: extended(input, [computed(TRUE)]) });
    const name = this.nameOf(this.stages.length);
    this.stages.push({ ...operation, input, table: name, columns, reads: tablesIn(input) });
    const table: Table = { id: name, name, columns: stageColumns({ columns }), indexes: [], segments: [] };
    return { kind: 'scan', table, columns };
  }
}

/** Found by planning a write that changes every table. */
function searchesOf(stages: readonly Stage[]): Search[] {
  const searches: Search[] = [];
  const lookups = new Lookups((table, columns) => searches.push({ table, columns }));
  const plans = new ChangePlans(
    { before: (scan) => scan, after: (scan) => scan, change: (scan) => signed(scan, 1) },
    lookups,
  );
  for (const stage of stages) {
    const { method, input } = stage;
    const keys = groupKeys(stage.keys);
    if (method !== 'whole') plans.changeOf(input);
    if (readsInputAgain(stage)) lookups.restricted(input, keys, soughtOf(input, valuesOf(keys)));
  }
  return searches;
}

function layoutOf(stages: readonly Stage[]): string {
  const plans = stages.map((stage) => lower(queryOf(stage.compute(stage.input), stage.columns)));
  return createHash('sha256').update(JSON.stringify(plans)).digest('base64url');
}

/** `nameOf` names the tables of the stages, apart from the last, which is `view`. */
export function compileView(query: Query, view: string, nameOf: (stage: number) => string): Program {
  const results = query.columns.map((column) => computed(reference(column)));
  // None of these rules looks at statistics.
  let plan = transformPlans(inlineShared(query.plan), pushFilters);
  plan = inlineShared(decorrelate(plan));
  plan = [narrowComparisons, pushFilters, withExplicitOrder, limitWindows].reduce(
    (before, rule) => transformPlans(before, rule),
    plan,
  );
  plan = pruned(projected(plan, results), new Set(idsOf(results)));

  const cutter = new StageCutter(nameOf);
  const input = cutter.cut(plan);
  const stages = [
    ...cutter.stages,
    { ...copying(input), table: view, columns: outputOf(input), reads: tablesIn(input) },
  ];
  const tables = [...new Set(stages.flatMap(({ reads }) => reads))];
  return { stages, tables, searches: searchesOf(stages), layout: layoutOf(stages) };
}

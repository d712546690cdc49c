import {
  columnRef,
  conjuncts,
  type Expression,
  columnsOf,
  isVolatile,
  logical,
  readsOnly,
  substitute,
} from '../../expressions/expression.js';
import { RowError } from '../../expressions/row-error.js';
import { selectRows } from '../../expressions/select.js';
import { pushFilters } from '../../optimizer/push-filters.js';
import { scanBounds } from '../../optimizer/scan-bounds.js';
import type { Logical, LogicalOf } from '../../plan/logical.js';
import { chooseSegments } from '../../plan/pruning/choose-segments.js';
import { sourcesOf, transformPlans } from '../../plan/traverse.js';
import { positionsIn } from '../../storage/delete-vector.js';
import type { Stores } from '../../storage/indexes/key-files.js';
import { readRows } from '../../storage/segment-reader.js';
import type { Table } from '../../storage/table.js';
import type { Reader } from '../draft.js';
import type { Touched } from './table-history.js';

// A query's result stays the same unless a row that passes the filter on one of its scans is inserted or deleted. The
// filters come from the query as it is written. The plan that ran is no guide: it may trust statistics and skip a scan.

/** Rows that fail the conditions make no difference to the query. */
interface Read {
  readonly scan: LogicalOf<'scan'>;
  readonly conditions: readonly Expression[];
}

function readsOf(plan: Logical): Read[] {
  const reads: Read[] = [];
  const visited = new Set<Logical>();
  const visit = (node: Logical): void => {
    if (visited.has(node)) return;
    visited.add(node);
    if (node.kind === 'scan') reads.push({ scan: node, conditions: [] });
    else if (node.kind !== 'filter' || node.input.kind !== 'scan') sourcesOf(node).forEach(visit);
    else reads.push({ scan: node.input, conditions: conjuncts(node.predicate) });
  };
  visit(transformPlans(plan, pushFilters));
  return reads;
}

type RowTest = (touched: readonly Touched[]) => Promise<boolean>;

function testFor(stores: Stores, table: Table, { scan, conditions }: Read): RowTest {
  const ids = scan.columns.slice(0, table.columns.length).map(({ id }) => id);
  const own = new Set(ids);
  const usable = conditions.filter((condition) => readsOnly(condition, own) && !isVolatile(condition));
  if (usable.length === 0) return () => Promise.resolve(true);
  const predicate = logical('and', usable);
  const bounds = scanBounds(predicate, scan.columns);
  const read = [...columnsOf([predicate])];
  const positions = read.map((id) => ids.indexOf(id));
  const onBatch = substitute(
    predicate,
    new Map(read.map((id, at) => [id, columnRef(at, scan.columns[positions[at]].type)])),
  );
  return async (touched) => {
    const segments = [...new Set(touched.map(({ segment }) => segment))];
    const chosen = new Set(chooseSegments({ ...table, partitioning: undefined, segments }, bounds));
    for (const { segment, rows } of touched.filter((each) => chosen.has(each.segment))) {
      const batch = await readRows(stores, segment, positions, rows === undefined ? undefined : positionsIn(rows));
      try {
        if (selectRows(onBatch, batch).length > 0) return true;
      } catch (error) {
        if (error instanceof RowError) return true;
        throw error;
      }
    }
    return false;
  };
}

/** Gives, for each table, the test of whether a query could see a change. Nothing is worked out until there is one. */
export function readersOf(stores: Stores, plan: Logical): (table: Table) => Reader {
  let reads: Read[] | undefined;
  return (table) => {
    let tests: RowTest[] | undefined;
    return async (touched) => {
      reads ??= readsOf(plan);
      tests ??= reads.filter(({ scan }) => scan.table.id === table.id).map((read) => testFor(stores, table, read));
      for (const test of tests) if (await test(touched)) return true;
      return false;
    };
  };
}

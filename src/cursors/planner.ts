import { LRUCache } from 'lru-cache';
import type { Budgets } from '../plan/budgets.js';
import type { KeySearch } from '../plan/index-access.js';
import { nodesOf, type PlanNode } from '../plan/physical.js';
import { type Circumstances, type Parameter, presentCircumstances } from '../sql/binding.js';
import { parseSql } from '../sql/parse.js';
import { type KeyParameter, lookupShape } from '../sql/statements/lookup-shape.js';
import type { Snapshot } from '../storage/snapshot.js';
import type { Table } from '../storage/table.js';
import { DogearError } from '../types/errors.js';
import { planRequest } from './plan-request.js';
import { type Definition, statementHash } from './stored-forms.js';

export type Planned = Pick<Definition, 'statement' | 'plan' | 'columns' | 'explanation'>;

/** The plan of a lookup by index, which serves any values of its parameters, as a prepared statement would. */
interface Template {
  /** A plan relies on the table's segments, and any write to it makes another object. */
  readonly table: WeakRef<Table>;
  readonly planned: Planned;
  readonly search: KeySearch;
  readonly parameters: readonly KeyParameter[];
}

function templateOf(sql: string, planned: Planned, snapshot: Snapshot): Template | undefined {
  const leaves = nodesOf(planned.plan.root).filter(({ inputs }) => inputs.length === 0);
  const [leaf] = leaves;
  if (leaves.length > 1 || !('search' in leaf) || !leaf.search) return undefined;
  const { search } = leaf;
  const shape = lookupShape(parseSql(sql)[0], snapshot);
  const sought = search.choices.map((_, at) => search.index.keys[at].column);
  if (shape?.table.name !== leaf.table || !shape.parameters.every(({ column }) => sought.includes(column)))
    return undefined;
  return { table: new WeakRef(shape.table), planned, search, parameters: shape.parameters };
}

function withSearch(node: PlanNode, search: KeySearch): PlanNode {
  return 'search' in node ? { ...node, search } : { ...node, inputs: [withSearch(node.inputs[0], search)] };
}

/** Undefined if a value is NULL or invalid, which planning in full deals with. */
function instantiate({ planned, search, parameters }: Template, values: readonly Parameter[]): Planned | undefined {
  let texts;
  try {
    texts = parameters.map(({ textOf }, at) => textOf(values[at]));
  } catch (error) {
    if (error instanceof DogearError) return undefined;
    throw error;
  }
  if (texts.includes(null)) return undefined;
  const choices = search.choices.map((fixed, key) => {
    const at = parameters.findIndex(({ column }) => column === search.index.keys[key].column);
    return at < 0 ? fixed : { type: fixed.type, texts: [texts[at]] };
  });
  return { ...planned, plan: { ...planned.plan, root: withSearch(planned.plan.root, { ...search, choices }) } };
}

/** A plan takes about this much memory for each character of its SQL and each of its columns. */
const BYTES_PER_PART = 200;

/** Plans the SQL of requests. It remembers plans of lookups, never rows. */
export class Planner {
  private readonly templates = new LRUCache<string, Template>({
    maxSize: 8 * 2 ** 20,
    sizeCalculation: ({ planned }, sql) => (sql.length + planned.columns.length) * BYTES_PER_PART,
  });

  constructor(private readonly budgets: Budgets) {}

  plan(sql: string, parameters: readonly Parameter[], snapshot: Snapshot): Planned {
    const known = this.templates.get(sql);
    const table = known?.table.deref();
    const fits = table && table === snapshot.tables.get(table.name) && known?.parameters.length === parameters.length;
    return (fits ? instantiate(known, parameters) : undefined) ?? this.planInFull(sql, parameters, snapshot);
  }

  private planInFull(sql: string, parameters: readonly Parameter[], snapshot: Snapshot): Planned {
    const asked = new Set<string | symbol>();
    const circumstances = new Proxy(presentCircumstances(), {
      get: (present, name: keyof Circumstances) => (asked.add(name), present[name]),
    });
    const planned = {
      statement: statementHash(sql),
      ...planRequest(sql, parameters, snapshot, { ...this.budgets, isPaged: true }, circumstances),
    };
    // The clock and the seed are written into a plan that asks for them.
    const template = parameters.length > 0 && asked.size === 0 && templateOf(sql, planned, snapshot);
    if (template) this.templates.set(sql, template);
    return planned;
  }
}

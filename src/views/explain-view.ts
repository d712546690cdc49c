import type { Outline } from '../explain/outline.js';
import { quoteIdentifier } from '../functions/text/quoting.js';
import { requireTable, type Snapshot } from '../storage/snapshot.js';
import type { MaterializedView } from '../storage/view.js';
import type { Stage } from './stage.js';
import { programOf } from './view-program.js';

const METHODS: Record<Stage['method'], readonly [title: string, upkeep: string]> = {
  copy: ['Rows', 'follows each changed row'],
  totals: ['Totals', 'adds and subtracts each changed row'],
  top: ['TopK', 'merges each added row'],
  sums: ['Sums', 'adds up the totals of the touched groups'],
  groups: ['Groups', 'recomputes the touched groups'],
  whole: ['Recursion', 'recomputed and diffed'],
};

function isRecomputed({ method, keys }: Stage): boolean {
  return method === 'whole' || (method === 'groups' && keys.length === 0);
}

function upkeepOf(stage: Stage): string {
  const [, upkeep] = METHODS[isRecomputed(stage) ? 'whole' : stage.method];
  return stage.shortcut?.breaksIf ? `${upkeep}; reads a group again if it loses a row that decides its result` : upkeep;
}

/** For EXPLAIN: how a view is kept current, with a line for each stage. */
export function outlineOfView(view: MaterializedView, snapshot: Snapshot): Outline {
  const { stages, searches } = programOf(view, snapshot);
  const stageNumber = (name: string) => stages.findIndex(({ table }) => table === name) + 1;
  const shown = (name: string) => (stageNumber(name) > 0 ? `stage ${stageNumber(name)}` : quoteIdentifier(name));
  const indexes = searches
    .filter(({ table }) => stageNumber(table) === 0)
    .map(({ table, columns }) => {
      const names = columns.map((position) => quoteIdentifier(requireTable(snapshot, table).columns[position].name));
      return `${shown(table)} (${names.join(', ')})`;
    });
  return {
    id: 0,
    kind: 'Materialized View',
    title: `Materialized View ${quoteIdentifier(view.name)}`,
    properties: {
      Upkeep: stages.some(isRecomputed) ? METHODS.whole[1] : 'incremental',
      ...(indexes.length > 0 && { Indexes: [...new Set(indexes)] }),
    },
    inputs: stages.map((stage, at) => ({
      id: at + 1,
      kind: 'Stage',
      title: `Stage ${at + 1}: ${METHODS[stage.method][0]}`,
      properties: { ...(stage.reads.length > 0 && { Reads: stage.reads.map(shown) }), Upkeep: upkeepOf(stage) },
      inputs: [],
    })),
  };
}

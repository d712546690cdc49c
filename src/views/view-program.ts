import { Binding, type Circumstances } from '../sql/binding.js';
import { expandView } from '../sql/from/bind-relation.js';
import { outermost } from '../sql/select/bind-select.js';
import { requireTable, type Snapshot } from '../storage/snapshot.js';
import { definitionOf, isDefinedAlike } from '../storage/table.js';
import type { MaterializedView } from '../storage/view.js';
import { unsupported } from '../types/errors.js';
import { compileView, type Program } from './program.js';

function refuseVolatile(what: string): never {
  throw unsupported(`${what} in a materialized view`, { hint: 'Its rows must follow from its tables alone.' });
}

const TIMELESS: Circumstances = {
  get now() {
    return refuseVolatile('a function that reads the clock');
  },
  get seed() {
    return refuseVolatile('a random function');
  },
};

interface Compiled {
  readonly program: Program;
  /** Whether what the query reads is still defined as it was. */
  readonly holdsOn: (snapshot: Snapshot) => boolean;
}

const compiled = new WeakMap<MaterializedView, Compiled>();

/** It is longer than any name in SQL, so no statement can reach the table. */
function stageName({ materialized }: MaterializedView, stage: number): string {
  return `stage ${stage + 1} of the materialized view with the id ${materialized.id}`;
}

function compile(view: MaterializedView, snapshot: Snapshot): Compiled {
  const binding = new Binding(snapshot, view.sql, [], TIMELESS);
  const query = expandView(outermost(binding), view);
  if (binding.reads.catalog) refuseVolatile('a system catalog');
  const reads = binding.storedReads.map(({ name, table }) => {
    if (!table) {
      const read = snapshot.views.get(name);
      return ({ views }: Snapshot) => views.get(name) === read;
    }
    const definition = definitionOf(table);
    return (later: Snapshot) => isDefinedAlike(requireTable(later, name), definition);
  });
  return {
    program: compileView(query, view.name, (stage) => stageName(view, stage)),
    holdsOn: (later) => reads.every((holds) => holds(later)),
  };
}

export function programOf(view: MaterializedView, snapshot: Snapshot): Program {
  let known = compiled.get(view);
  if (!known?.holdsOn(snapshot)) compiled.set(view, (known = compile(view, snapshot)));
  return known.program;
}

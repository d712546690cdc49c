import type { Batch } from '../vector/batch.js';
import { rowNumbers } from '../vector/column.js';
import { scratchInts } from '../vector/scratch.js';
import { byEntry } from './by-entry.js';
import { columnsOf, conjuncts, type Connective, type Expression, logical, sizeOf } from './expression.js';
import { selectByKernel } from './kernel.js';

/** V8 does not optimize a function much larger than the kernel for this many nodes. */
const LARGEST_KERNEL = 200;

const stagesByPredicate = new WeakMap<Expression, readonly Expression[]>();

/** The conjuncts, with neighbours that read the same columns together. Each stage sees only the rows that are left. */
function conjunctStages(predicate: Expression): Expression[] {
  const stages: { reads: string; size: number; parts: Expression[] }[] = [];
  for (const part of conjuncts(predicate)) {
    const [reads, size, last] = [[...columnsOf([part])].sort().join(), sizeOf(part), stages.at(-1)];
    if (last?.reads === reads && (last.size += size) <= LARGEST_KERNEL) last.parts.push(part);
    else stages.push({ reads, size, parts: [part] });
  }
  return stages.map(({ parts }) => logical('and', parts));
}

/** A long OR, cut in two. */
function halves({ args }: Connective): Expression[] {
  return [logical('or', args.slice(0, args.length >> 1)), logical('or', args.slice(args.length >> 1))];
}

function stagesOf(predicate: Expression): readonly Expression[] {
  let stages = stagesByPredicate.get(predicate);
  if (!stages) {
    const isLongOr = predicate.kind === 'or' && sizeOf(predicate) > LARGEST_KERNEL;
    stages = isLongOr ? halves(predicate) : predicate.kind === 'or' ? [predicate] : conjunctStages(predicate);
    stagesByPredicate.set(predicate, stages);
  }
  return stages;
}

const entryTruths = byEntry((predicate, entries) => {
  const truths = new Uint8Array(entries.length);
  for (const entry of selectByKernel(predicate, entries, 0, null, new Int32Array(entries.length))) truths[entry] = 1;
  return truths;
});

function selectByEntry(truths: Uint8Array, places: Int32Array, rows: Int32Array, selected: Int32Array): Int32Array {
  let count = 0;
  for (let at = 0; at < rows.length; at++) {
    selected[count] = rows[at];
    count += truths[places[rows[at]]];
  }
  return selected.subarray(0, count);
}

function selectEither(
  [first, second]: readonly Expression[],
  batch: Batch,
  ordinal: number,
  rows: Int32Array,
): Int32Array {
  const isTrue = new Uint8Array(batch.length);
  for (const row of selectRows(first, batch, ordinal, rows)) isTrue[row] = 1;
  const others = rows.filter((row) => isTrue[row] === 0);
  for (const row of selectRows(second, batch, ordinal, others)) isTrue[row] = 1;
  return rows.filter((row) => isTrue[row] === 1);
}

const scratches = [scratchInts(), scratchInts()];

/** The rows for which a predicate is true, of all or of those in `among`. Throws a `RowError`. */
export function selectRows(
  predicate: Expression,
  batch: Batch,
  ordinal = 0,
  among = rowNumbers(batch.length),
): Int32Array {
  const stages = stagesOf(predicate);
  if (predicate.kind === 'or' && stages.length > 1) return selectEither(stages, batch, ordinal, among);
  let rows = among;
  for (let at = 0; at < stages.length && rows.length > 0; at++) {
    const stage = stages[at];
    const known = entryTruths(stage, batch, rows.length);
    const room = scratches[at % 2](rows.length);
    if (known) rows = selectByEntry(known.results, known.places, rows, room);
    else if (stage.kind === 'or' && stagesOf(stage).length > 1)
      rows = selectEither(stagesOf(stage), batch, ordinal, rows.slice());
    else rows = selectByKernel(stage, batch, ordinal, rows.length === batch.length ? null : rows, room);
  }
  return rows.length === among.length ? among : rows.slice();
}

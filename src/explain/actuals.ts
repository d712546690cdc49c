import type { Input } from '../operators/operator.js';
import { Scan } from '../operators/scan.js';
import { plannedId } from '../plan/physical.js';
import type { Measure, Measures } from '../runtime/meter.js';

/** What an operator and its inputs did in a whole run. */
export interface Actuals {
  readonly rows: number;
  readonly ownMs: number;
  /** With its inputs, added up over all threads. */
  readonly ms: number;
  readonly spilledBytes: number;
  readonly stateBytes: number;
  readonly segments?: { readonly total: number; readonly read: number; readonly skipped: number };
  readonly inputs: readonly Actuals[];
}

function segmentsOf(scan: Scan, { chunks, skippedSegments = 0 }: Measure): Actuals['segments'] {
  const { segments: total, chunks: wanted } = scan.coverage;
  const skipped = Math.max(total - wanted.length, skippedSegments);
  return { total, skipped, read: chunks ? chunks[1] - chunks[0] + 1 : 0 };
}

/** From the operators as they stand at the end. Their counts of rows include those of their tasks. */
export function actualsOf(edge: Input, measures: Measures): Actuals {
  const { operator } = edge;
  const measure = measures[plannedId(operator.node.id)] ?? {};
  const { ms: ownMs = 0, spilledBytes = 0 } = measure;
  const inputs = operator.inputs.map((input) => actualsOf(input, measures));
  const [taken, used, state] = edge.save();
  return {
    // A join reads its hash table, and takes no rows from the side that made it.
    rows:
      operator.node.kind === 'Partition' || (operator.node.kind === 'Spool' && taken === 0) ? inputs[0].rows : taken,
    ownMs,
    ms: inputs.reduce((sum, { ms }) => sum + ms, ownMs),
    spilledBytes,
    stateBytes: JSON.stringify([taken, used, state]).length,
    segments: operator instanceof Scan ? segmentsOf(operator, measure) : undefined,
    inputs,
  };
}

import { livePositions } from '../../storage/delete-vector.js';
import type { ColumnChunk, Runs } from '../../storage/table.js';
import { compareEnds } from '../../storage/table-order.js';
import type { Batch } from '../../vector/batch.js';
import { type ChunkPosition, START } from '../chunk-source.js';
import { Scan } from '../scan.js';
import { DONE, type Step } from '../step.js';

interface AlignedPosition extends ChunkPosition {
  /** The row to stop before, counted from the first segment. */
  readonly stop?: number;
}

/** The first row of each segment and of each morsel, and then the number of rows. */
interface Starts {
  readonly segments: readonly number[];
  readonly morsels: readonly number[];
}

/**
 * A scan whose morsels never part equal values of an ascending column: each has the values that first occur in its
 * segment. It can be restricted again at any time, and so can the operators that pass its morsels on, once they are done.
 */
export class AlignedScan extends Scan {
  override state: AlignedPosition = START;
  private knownStarts: Starts | undefined;

  /** The statistics of the ascending column, for each morsel's segment. */
  get keyChunks(): ColumnChunk[] {
    return this.pruned.segments.map(({ columns }) => columns[this.node.alignedOn as number]);
  }

  private findStarts(): Starts {
    const { keyChunks: chunks, node } = this;
    const { type } = this.table.columns[node.alignedOn as number];
    const { sizes } = this.pruned;
    const segments = [0];
    sizes.forEach((size, at) => segments.push(segments[at] + size));
    const morsels = [...segments];
    for (let at = sizes.length - 1; at > 0; at--) {
      if (compareEnds(chunks[at - 1], chunks[at], type.name) !== 0) continue;
      const { firstRun } = chunks[at].sorted as Runs;
      const segment = this.pruned.segments[at];
      const liveInRun = segment.deleted ? livePositions(segment, firstRun).length : firstRun;
      morsels[at] = firstRun < segment.rows ? segments[at] + liveInRun : morsels[at + 1];
    }
    return { segments, morsels };
  }

  private get starts(): Starts {
    return (this.knownStarts ??= this.findStarts());
  }

  private get rowsLeft(): number {
    const { chunk, row, stop = Infinity } = this.state;
    return stop - this.starts.segments[chunk] - row;
  }

  /** It is restricted outside tasks too. */
  protected override get isInTask(): boolean {
    return this.context.abandoned !== undefined;
  }

  override next(): Step {
    return this.rowsLeft > 0 ? super.next() : DONE;
  }

  protected override rowsOf(chunk: Batch, start: number, end: number): Batch {
    return super.rowsOf(chunk, start, Math.min(end, start + this.rowsLeft));
  }

  override restrict(first: number, end: number): void {
    const { segments, morsels } = this.starts;
    this.state = { chunk: first, row: morsels[first] - segments[first], stop: morsels[end] };
  }
}

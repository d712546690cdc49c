import { type CheckedRange, readChecked } from '../../storage/blob-store.js';
import { type Batch, batchBytes, batchOf } from '../../vector/batch.js';
import { decodeBatch } from '../../vector/batch-codec.js';
import { concatBatches } from '../../vector/column-builder.js';
import { DIRECTORY, type RunHeader } from './run-file.js';
import { spillLost, type Spills } from './spills.js';

/** The blocks of several runs, numbered in order. A run is one spill, or several that follow one another. */
export class RunIndex {
  readonly blockCount: number;
  readonly runCount: number;
  /** For each block: its run, rows, size and first key. */
  readonly runs: Int32Array;
  readonly rows: Int32Array;
  readonly lengths: Int32Array;
  readonly fences: Batch;
  private readonly directory: Batch;
  private readonly spillOf: Int32Array;
  private readonly names: readonly string[];

  constructor(runs: readonly (readonly RunHeader[])[]) {
    const filled = runs
      .map((run) => run.filter((header) => header.directory.length > 0))
      .filter((run) => run.length > 0);
    const headers = filled.flatMap((run, number) => run.map((header) => ({ ...header, run: number })));
    this.directory = headers.length > 0 ? concatBatches(headers.map((header) => header.directory)) : batchOf([], 0);
    this.blockCount = this.directory.length;
    this.runCount = filled.length;
    this.names = headers.map((header) => header.name);
    this.rows = this.field('rows');
    this.lengths = this.field('length');
    this.fences = batchOf(this.directory.columns.slice(DIRECTORY.fence), this.blockCount);
    this.runs = new Int32Array(this.blockCount);
    this.spillOf = new Int32Array(this.blockCount);
    let block = 0;
    headers.forEach(({ run, directory }, spill) => {
      this.runs.fill(run, block, block + directory.length);
      this.spillOf.fill(spill, block, (block += directory.length));
    });
  }

  private field(name: keyof typeof DIRECTORY): Int32Array {
    return (this.directory.columns.at(DIRECTORY[name])?.values ?? new Int32Array(0)) as Int32Array;
  }

  /** What the index itself takes in memory, with the layout that is worked out from it. */
  get bytes(): number {
    return batchBytes(this.directory) + this.blockCount * 32;
  }

  bytesOf(blocks: readonly number[]): number {
    return blocks.reduce((bytes, block) => bytes + this.lengths[block], 0);
  }

  /** The rows of one or more blocks, end to end. `blocks` is in ascending order. */
  async read(spills: Spills, blocks: readonly number[]): Promise<Batch> {
    const offsets = this.field('offset');
    const checksums = this.field('checksum');
    const bySpill = new Map<number, CheckedRange[]>();
    for (const block of blocks) {
      let ranges = bySpill.get(this.spillOf[block]);
      if (!ranges) bySpill.set(this.spillOf[block], (ranges = []));
      ranges.push([offsets[block], this.lengths[block], checksums[block] >>> 0]);
    }
    const parts = await Promise.all(
      [...bySpill].map(async ([spill, ranges]) => {
        const bytes = await readChecked((range) => spills.read(this.names[spill], range), ranges);
        if (!bytes) throw spillLost();
        return bytes.map(decodeBatch);
      }),
    );
    return concatBatches(parts.flat());
  }
}

import { literalValue } from '../expressions/expression.js';
import type { ValuesNode } from '../plan/physical.js';
import { type Batch, batchOf } from '../vector/batch.js';
import { columnOf } from '../vector/column.js';
import { type ChunkPosition, ChunkSource, START } from './chunk-source.js';

/** Rows that are written in the plan, as one chunk. */
export class Values extends ChunkSource<ValuesNode, ChunkPosition> {
  state = START;
  protected readonly sizesAreExact = true;

  protected chunkSizes(): readonly number[] {
    return [this.node.rows.length];
  }

  protected loadChunk(): Batch {
    const { rows, types } = this.node;
    const columns = types.map((type, position) =>
      columnOf(
        type,
        rows.map((row) => literalValue({ kind: 'literal', type, text: row[position] })),
      ),
    );
    return batchOf(columns, rows.length);
  }
}

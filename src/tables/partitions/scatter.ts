import { randomUUID } from 'node:crypto';
import { RowBuffer } from '../../operators/sinks/sink.js';
import { type CheckedRange, checkedRange, readChecked } from '../../storage/blob-store.js';
import { groupByPlace } from '../../storage/partitions/route.js';
import { damaged } from '../../storage/records.js';
import type { Segment, Table } from '../../storage/table.js';
import { type Batch, batchOf, gatherBatch, sliceBatch } from '../../vector/batch.js';
import { decodeBatch, prepareBatch } from '../../vector/batch-codec.js';
import { intColumn, type IntColumn } from '../../vector/column.js';
import type { Draft } from '../draft.js';
import { STAGING_FOLDER, takeTurn, type WriteEnvironment } from '../environment.js';
import { type PartitionRows, writePartitions } from './write-partitions.js';

/** One partition's rows in one scratch file. */
interface Piece {
  readonly partition: number;
  readonly file: string;
  readonly range: CheckedRange;
}

/**
 * Takes rows for any number of partitions, in any order, and writes each partition's as full segments. What does not fit
 * in memory waits in scratch files, each of them grouped by partition.
 */
export class Scatter {
  private readonly folder = `${STAGING_FOLDER}/${randomUUID()}`;
  private readonly maxBytes: number;
  private readonly buffer: RowBuffer;
  private isEmpty = true;
  private readonly pieces: Piece[] = [];

  private constructor(private readonly environment: WriteEnvironment) {
    this.maxBytes = environment.budgets.taskBytes;
    this.buffer = new RowBuffer(this.maxBytes, (rows) => rows);
  }

  /** Writes the rows that `fill` adds. Within a partition they keep their order, unless the table is clustered. */
  static async write(
    environment: WriteEnvironment,
    draft: Draft,
    table: Table,
    fill: (scatter: Scatter) => Promise<void>,
  ): Promise<Segment[]> {
    const scatter = new Scatter(environment);
    try {
      await fill(scatter);
      if (scatter.pieces.length > 0) await scatter.spill();
      const batches = scatter.pieces.length > 0 ? scatter.readBack() : scatter.drain();
      return await writePartitions(environment, draft, table, batches);
    } finally {
      if (scatter.pieces.length > 0) await environment.runtime.blobs.delete(scatter.folder);
    }
  }

  /** `partitions` has the id of each row's leaf. */
  async add(rows: Batch, partitions: Int32Array): Promise<void> {
    const labelled = batchOf([intColumn(partitions), ...rows.columns], rows.length);
    for (let start = 0; start < rows.length;) {
      start += this.buffer.add(sliceBatch(labelled, start));
      this.isEmpty = false;
      if (this.buffer.isFull) await this.spill();
    }
  }

  private *drain(): Generator<PartitionRows> {
    if (this.isEmpty) return;
    this.isEmpty = true;
    const { columns, length } = this.buffer.finish();
    const all = batchOf(columns.slice(1), length);
    for (const { place, rows } of groupByPlace((columns[0] as IntColumn).values))
      yield { partition: place, rows: rows.length === length ? all : gatherBatch(all, rows) };
  }

  private async spill(): Promise<void> {
    const parts = Array.from(this.drain(), ({ partition, rows }) => ({ partition, encoded: prepareBatch(rows) }));
    if (parts.length === 0) return;
    await takeTurn(this.environment);
    const bytes = new Uint8Array(parts.reduce((size, { encoded }) => size + encoded.byteLength, 0));
    const file = `${this.folder}/${this.pieces.length}`;
    let offset = 0;
    for (const { partition, encoded } of parts) {
      encoded.write(bytes.subarray(offset));
      this.pieces.push({ partition, file, range: checkedRange(bytes, offset, encoded.byteLength) });
      offset += encoded.byteLength;
    }
    await this.environment.runtime.blobs.put(file, bytes, 'scratch');
  }

  /** Neighbouring pieces of a file come in one read. */
  private async readPieces(pieces: readonly Piece[]): Promise<PartitionRows[]> {
    const found = new Map<Piece, Uint8Array>();
    for (const file of new Set(pieces.map((piece) => piece.file))) {
      const own = pieces.filter((piece) => piece.file === file);
      const ranges = own.map(({ range }) => range);
      const parts = await readChecked((range) => this.environment.runtime.blobs.get(file, range), ranges);
      if (!parts) throw damaged(file);
      own.forEach((piece, at) => found.set(piece, parts[at]));
    }
    return pieces.map((piece) => ({ partition: piece.partition, rows: decodeBatch(found.get(piece) as Uint8Array) }));
  }

  private async *readBack(): AsyncGenerator<PartitionRows> {
    const pieces = this.pieces.sort((a, b) => a.partition - b.partition);
    for (let start = 0, end = 0; start < pieces.length; start = end) {
      for (let bytes = 0; end < pieces.length && bytes < this.maxBytes; end++) bytes += pieces[end].range[1];
      yield* await this.readPieces(pieces.slice(start, end));
    }
  }
}

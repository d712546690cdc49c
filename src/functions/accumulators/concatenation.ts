import { checkTextLength } from '../../types/text.js';
import { type Column, nullsOrNone, textColumn, type TextColumn } from '../../vector/column.js';
import { withRoom } from '../../vector/column-builder.js';
import { TextBuilder, TextEntries } from '../../vector/text-entries.js';
import type { Accumulator } from './accumulator.js';

/** The text of each group, end to end. Pieces are kept as they come, and brought together by group at the end. */
export class Concatenation implements Accumulator {
  private readonly pieces = new TextBuilder();
  private pieceCount = 0;
  private groupOfPiece = new Int32Array(0);
  private lengths = new Int32Array(0);
  private pieceCounts = new Int32Array(0);

  add({ entries, values }: TextColumn, groups: Int32Array, groupCount: number): void {
    this.reserve(groupCount);
    const { lengths, pieceCounts } = this;
    const { offsets } = entries;
    for (let row = 0; row < groups.length; row++) {
      checkTextLength((lengths[groups[row]] += offsets[values[row] + 1] - offsets[values[row]]));
      pieceCounts[groups[row]]++;
    }
    this.pieces.pushEntries(entries, values);
    this.groupOfPiece = withRoom(this.groupOfPiece, this.pieceCount + groups.length);
    this.groupOfPiece.set(groups, this.pieceCount);
    this.pieceCount += groups.length;
  }

  private reserve(groupCount: number): void {
    this.lengths = withRoom(this.lengths, groupCount);
    this.pieceCounts = withRoom(this.pieceCounts, groupCount);
  }

  finish(groupCount: number): Column {
    this.reserve(groupCount);
    const { lengths, pieceCounts, groupOfPiece, pieceCount } = this;
    const offsets = new Int32Array(groupCount + 1);
    const nextPlace = new Int32Array(groupCount + 1);
    const nulls = new Uint8Array(groupCount);
    for (let group = 0; group < groupCount; group++) {
      offsets[group + 1] = offsets[group] + lengths[group];
      nextPlace[group + 1] = nextPlace[group] + pieceCounts[group];
      nulls[group] = Number(pieceCounts[group] === 0);
    }
    const order = new Int32Array(pieceCount);
    for (let piece = 0; piece < pieceCount; piece++) order[nextPlace[groupOfPiece[piece]]++] = piece;
    const joined = new TextBuilder(pieceCount, this.pieces.byteLength);
    joined.pushEntries(this.pieces.entries(), order);
    return textColumn(new TextEntries(joined.entries().bytes, offsets), nullsOrNone(nulls));
  }

  get bytes(): number {
    return this.pieces.byteLength + this.pieceCount * 8 + this.lengths.length * 8;
  }
}

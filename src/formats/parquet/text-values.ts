import { gatherInts } from '../../vector/batch.js';
import { withRoom } from '../../vector/column-builder.js';
import { type TextColumn, textColumn } from '../../vector/column.js';
import { GroupTable } from '../../vector/group-table.js';
import { scratchInts } from '../../vector/scratch.js';
import { TextBuilder, type TextEntries } from '../../vector/text-entries.js';

const MAX_DICTIONARY_ENTRIES = 2 ** 15;
const MAX_DICTIONARY_BYTES = 2 ** 20;
const UNSEEN = -1;

const unseenScratch = scratchInts();

/** Collects text that is not NULL: as codes into a dictionary while that stays small, and plainly from then on. */
export class TextValues {
  readonly width = 4;
  count = 0;
  private readonly table = new GroupTable();
  private codes = new Int32Array(0);
  private plain: TextBuilder | undefined;
  /** The code of each entry of the latest source, so that each is looked up once however many rows have it. */
  private known: { readonly source: TextEntries; readonly codes: Int32Array } | undefined;

  append(column: TextColumn): void {
    const { length } = column.values;
    if (length === 0) return;
    this.count += length;
    if (this.plain) return this.plain.pushEntries(column.entries, column.values);
    this.codes = withRoom(this.codes, this.count);
    this.codes.set(this.codesOf(column), this.count - length);
    const { count, bytes } = this.dictionary();
    if (count > MAX_DICTIONARY_ENTRIES || bytes.length > MAX_DICTIONARY_BYTES) this.plain = this.spelledOut();
  }

  /** Without `codes`, the entries are the values themselves. */
  finish(): { entries: TextEntries; codes?: Int32Array } {
    if (this.plain) return { entries: this.plain.entries() };
    if (this.count === 0) return { entries: new TextBuilder(0).entries() };
    if (this.table.count * 2 > this.count) return { entries: this.spelledOut().entries() };
    return { entries: this.dictionary(), codes: this.codes.subarray(0, this.count) };
  }

  private dictionary(): TextEntries {
    return (this.table.keyColumns()[0] as TextColumn).entries;
  }

  private spelledOut(): TextBuilder {
    const builder = new TextBuilder(this.count, 0);
    builder.pushEntries(this.dictionary(), this.codes.subarray(0, this.count));
    return builder;
  }

  private codesOf(column: TextColumn): Int32Array {
    const { entries: source, values } = column;
    if (source.count > values.length * 4) return this.table.assign([column], values.length);
    if (this.known?.source !== source) this.known = { source, codes: new Int32Array(source.count).fill(UNSEEN) };
    const { codes } = this.known;
    const unseen = unseenScratch(values.length);
    let count = 0;
    for (let row = 0; row < values.length; row++) {
      if (codes[values[row]] !== UNSEEN) continue;
      codes[values[row]] = 0;
      unseen[count++] = values[row];
    }
    if (count > 0) {
      const found = this.table.assign([textColumn(source, null, unseen.subarray(0, count))], count);
      for (let at = 0; at < count; at++) codes[unseen[at]] = found[at];
    }
    return gatherInts(codes, values);
  }
}

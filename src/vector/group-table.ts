import { compareDecimals, type Decimal } from '../types/decimal.js';
import { gatherColumn, sliceColumn } from './batch.js';
import { type Column, rowNumbers, type TextColumn } from './column.js';
import { ColumnBuilder, withRoom } from './column-builder.js';
import { DictionaryGroups } from './dictionary-groups.js';
import { FIRST_MIXED, hashRows, hashWholes } from './hash.js';
import { scratchInts } from './scratch.js';
import { sameBytes, type TextEntries } from './text-entries.js';

const founderScratch = scratchInts();

/** Neighbouring hashes get neighbouring slots, and the bits above the mask move them all alike. */
function firstSlot(hash: number, mask: number): number {
  return ((hash + Math.imul(hash >>> (31 - Math.clz32(mask)), 0x9e3779b1)) << 1) & mask;
}

/** An odd number of slots that differs from hash to hash, so that no search walks along a long row of neighbours. */
function stride(hash: number): number {
  return (Math.imul(hash, 0x9e3779b1) >>> 6) * 4 + 2;
}

function hasMixed(hashes: Int32Array): boolean {
  let all = 0;
  for (let row = 0; row < hashes.length; row++) all |= hashes[row];
  return all >= FIRST_MIXED;
}

/** For entries that repeat: the latest group that each was found equal to, or -1. */
interface Confirmed {
  readonly entries: TextEntries;
  readonly groups: Int32Array;
}

/** Numbers the distinct rows of some key columns. NULL equals NULL, as in GROUP BY. */
export class GroupTable {
  count = 0;
  private keys: ColumnBuilder[] | undefined;
  private readonly confirmed: (Confirmed | undefined)[] = [];
  private hashes = new Int32Array(64);
  /** Open addressing, in pairs: a hash, and its group plus one. */
  private slots = new Int32Array(256);

  private readonly dictionaries = new DictionaryGroups();

  /** With `byValue` there is one key of whole numbers, which `hashWholes` hashes. */
  constructor(
    private readonly hashBits = 31,
    private readonly byValue = false,
  ) {}

  get bytes(): number {
    return (this.keys ?? []).reduce((bytes, key) => bytes + key.bytes, this.count * 20);
  }

  /** The key of each group. Needs at least one call of `assign`. */
  keyColumns(): Column[] {
    return (this.keys ?? []).map((key) => key.column());
  }

  groupHashes(): Int32Array {
    return this.hashes.subarray(0, this.count);
  }

  /** The group of each row, with new groups added. */
  assign(columns: readonly Column[], length: number, hashes?: Int32Array): Int32Array {
    if (hashes) return this.assignHashed(columns, length, hashes);
    const byHash = (keys: readonly Column[], rows: number) =>
      this.assignHashed(keys, rows, this.byValue ? hashWholes(keys[0]) : hashRows(keys, rows, this.hashBits));
    return this.dictionaries.assign(columns, length, byHash) ?? byHash(columns, length);
  }

  /**
   * Rows are matched by hash, then checked a column at a time; the few
   * that met another key with their hash go round again. Groups of equal hash are numbered in order of appearance.
   */
  private assignHashed(columns: readonly Column[], length: number, hashes: Int32Array): Int32Array {
    const builders = (this.keys ??= columns.map((column) => new ColumnBuilder(column)));
    const keys = columns.map((column, position) => builders[position].align(column));
    const groups = new Int32Array(length);
    const needsCheck = !this.byValue || hasMixed(hashes);
    const differs = new Uint8Array(needsCheck ? length : 0);
    this.reserve(this.count + length);
    for (let rows = rowNumbers(length), rejected = 0; ; rejected++) {
      const founders = this.match(hashes, rows, rejected, groups);
      keys.forEach((key, position) => {
        if (founders.length > 0) builders[position].append(gatherColumn(key, founders));
        if (!needsCheck || founders.length === rows.length) return;
        markDifferent(key, builders[position].column(), rows, groups, differs, this.confirmedFor(key, position));
      });
      if (!differs.includes(1)) return groups;
      rows = rows.filter((row) => differs[row] === 1);
      differs.fill(0);
    }
  }

  private confirmedFor(key: Column, position: number): Int32Array | null {
    if (key.form !== 'text' || !key.entries.hashes) return null;
    const { entries } = key;
    const known = this.confirmed[position];
    if (known?.entries === entries) return known.groups;
    return (this.confirmed[position] = { entries, groups: new Int32Array(entries.count).fill(-1) }).groups;
  }

  /** Gives each row the first group of its hash after those `rejected`. Returns the rows that began a group. */
  private match(hashes: Int32Array, rows: Int32Array, rejected: number, groups: Int32Array): Int32Array {
    const { slots, hashes: groupHashes } = this;
    const mask = slots.length - 2;
    const founders = founderScratch(rows.length);
    let count = this.count;
    let founded = 0;
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at];
      const hash = hashes[row];
      let slot = firstSlot(hash, mask);
      let passed = 0;
      while (slots[slot + 1] !== 0 && (slots[slot] !== hash || passed++ < rejected))
        slot = (slot + stride(hash)) & mask;
      if (slots[slot + 1] === 0) {
        slots[slot] = groupHashes[count] = hash;
        slots[slot + 1] = ++count;
        founders[founded++] = row;
      }
      groups[row] = slots[slot + 1] - 1;
    }
    this.count = count;
    return founders.subarray(0, founded);
  }

  private reserve(groups: number): void {
    this.hashes = withRoom(this.hashes, groups);
    if (groups * 4 <= this.slots.length) return;
    const slots = new Int32Array(2 ** Math.ceil(Math.log2(groups * 4)));
    const mask = slots.length - 2;
    for (let group = 0; group < this.count; group++) {
      let slot = firstSlot(this.hashes[group], mask);
      while (slots[slot + 1] !== 0) slot = (slot + stride(this.hashes[group])) & mask;
      slots[slot] = this.hashes[group];
      slots[slot + 1] = group + 1;
    }
    this.slots = slots;
  }
}

/** A column's distinct values, NULL included, and each row's number among them. */
export interface Dictionary {
  readonly codes: Int32Array;
  readonly values: Column;
}

const DICTIONARY_STEP = 8192;

export function dictionaryOf(column: Column): Dictionary {
  const table = new GroupTable();
  const codes = new Int32Array(column.values.length);
  // The table makes room for as many new groups as it is given rows.
  for (let start = 0; start === 0 || start < codes.length; start += DICTIONARY_STEP) {
    const part = sliceColumn(column, start, start + DICTIONARY_STEP);
    codes.set(table.assign([part], part.values.length), start);
  }
  return { codes, values: table.keyColumns()[0] };
}

/** Marks the rows whose value is not that of their group. Both columns have the same form. */
function markDifferent(
  key: Column,
  stored: Column,
  all: Int32Array,
  groups: Int32Array,
  differs: Uint8Array,
  confirmed: Int32Array | null,
): void {
  let rows = all;
  if (key.nulls || stored.nulls) {
    rows = new Int32Array(all.length);
    let count = 0;
    for (let at = 0; at < all.length; at++) {
      const row = all[at];
      const isNull = key.nulls ? key.nulls[row] : 0;
      differs[row] |= isNull ^ (stored.nulls ? stored.nulls[groups[row]] : 0);
      rows[count] = row;
      count += 1 - isNull;
    }
    rows = rows.subarray(0, count);
  }
  switch (key.form) {
    case 'int':
      return markInts(key.values, stored.values as Int32Array, rows, groups, differs);
    case 'float':
    case 'narrow':
      return markDoubles(key.values, stored.values as Float64Array, rows, groups, differs);
    case 'text':
      return markText(key, stored as TextColumn, rows, groups, differs, confirmed);
    case 'wide':
      for (const row of rows) {
        if (compareDecimals(key.values[row], stored.values[groups[row]] as Decimal) !== 0) differs[row] = 1;
      }
  }
}

function markInts(key: Int32Array, stored: Int32Array, rows: Int32Array, groups: Int32Array, differs: Uint8Array) {
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    if (key[row] !== stored[groups[row]]) differs[row] = 1;
  }
}

function markDoubles(
  key: Float64Array,
  stored: Float64Array,
  rows: Int32Array,
  groups: Int32Array,
  differs: Uint8Array,
) {
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    const a = key[row];
    const b = stored[groups[row]];
    if (a !== b && (a === a || b === b)) differs[row] = 1;
  }
}

function markText(
  key: TextColumn,
  stored: TextColumn,
  rows: Int32Array,
  groups: Int32Array,
  differs: Uint8Array,
  confirmed: Int32Array | null,
) {
  const { view, offsets } = key.entries;
  const { view: storedView, offsets: storedOffsets } = stored.entries;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    const entry = key.values[row];
    const group = groups[row];
    if (confirmed !== null && confirmed[entry] === group) continue;
    const start = offsets[entry];
    const other = storedOffsets[group];
    const length = offsets[entry + 1] - start;
    if (length !== storedOffsets[group + 1] - other || !sameBytes(view, start, storedView, other, length))
      differs[row] = 1;
    else if (confirmed !== null) confirmed[entry] = group;
  }
}

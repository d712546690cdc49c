import type { Cell } from '../../src/tables/sync/net-changes.js';

// Version 1 of the logical replication protocol, in which each transaction arrives whole, after its commit.

export interface RelationColumn {
  readonly name: string;
  readonly isKey: boolean;
  readonly typeOid: number;
  readonly modifier: number;
}

/** Comes before a relation's first change, and again whenever its columns may have changed. */
export interface Relation {
  readonly kind: 'relation';
  readonly oid: number;
  readonly name: string;
  readonly columns: readonly RelationColumn[];
}

export interface RowChange {
  readonly kind: 'insert' | 'update' | 'delete';
  readonly oid: number;
  /** Only its key columns count. An update that leaves the key as it was may lack it. */
  readonly old?: Cell[];
  /** Absent for a delete. */
  readonly row?: Cell[];
}

export type Message = Relation | RowChange | { readonly kind: 'truncate'; readonly oids: readonly number[] };

class Reader {
  private at = 0;

  constructor(private readonly bytes: Buffer) {}

  get isDone(): boolean {
    return this.at === this.bytes.length;
  }

  letter(): string {
    return String.fromCharCode(this.bytes[this.at++]);
  }

  number(length: number): number {
    return this.bytes.readUIntBE((this.at += length) - length, length);
  }

  text(length: number): string {
    return this.bytes.toString('utf8', this.at, (this.at += length));
  }

  name(): string {
    return this.text(this.bytes.indexOf(0, this.at) + 1 - this.at).slice(0, -1);
  }

  tuple(): Cell[] {
    const cells: Cell[] = [];
    for (let left = this.number(2); left > 0; left--) {
      const form = this.letter();
      cells.push(form === 't' ? this.text(this.number(4)) : form === 'n' ? null : undefined);
    }
    return cells;
  }
}

function readRelation(reader: Reader): Relation {
  const oid = reader.number(4);
  const name = `${reader.name()}.${reader.name()}`;
  reader.letter();
  const columns = Array.from({ length: reader.number(2) }, () => ({
    isKey: (reader.number(1) & 1) === 1,
    name: reader.name(),
    typeOid: reader.number(4),
    modifier: reader.number(4) | 0,
  }));
  return { kind: 'relation', oid, name, columns };
}

function readRowChange(reader: Reader, kind: RowChange['kind']): RowChange {
  const oid = reader.number(4);
  let old, row;
  while (!reader.isDone) {
    if (reader.letter() === 'N') row = reader.tuple();
    else old = reader.tuple();
  }
  return { kind, oid, old, row };
}

/** Undefined for a message that changes nothing. */
export function decodeMessage(bytes: Buffer): Message | undefined {
  const reader = new Reader(bytes);
  const letter = reader.letter();
  if (letter === 'R') return readRelation(reader);
  if (letter === 'I') return readRowChange(reader, 'insert');
  if (letter === 'U') return readRowChange(reader, 'update');
  if (letter === 'D') return readRowChange(reader, 'delete');
  if (letter !== 'T') return undefined;
  const length = reader.number(4);
  reader.letter();
  return { kind: 'truncate', oids: Array.from({ length }, () => reader.number(4)) };
}

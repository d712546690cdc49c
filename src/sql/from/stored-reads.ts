import { columnsOf, type Expression } from '../../expressions/expression.js';
import type { Attribute } from '../../plan/attribute.js';
import type { Table } from '../../storage/table.js';
import type { ViewSource } from '../../storage/view.js';

/** One appearance of a table or view in FROM. */
export interface StoredRead {
  readonly name: string;
  /** Absent for a view. */
  readonly table?: Table;
  readonly columns: readonly (Attribute & { readonly name: string })[];
}

/** Collects what the query of a new view relies on. */
export class ViewNeeds {
  readonly reads: StoredRead[] = [];
  private readonly used = new Set<number>();
  private readonly keyed = new Set<string>();

  use(expression: Expression): void {
    for (const id of columnsOf([expression])) this.used.add(id);
  }

  useKeyOf(read: StoredRead): void {
    if (this.reads.includes(read)) this.keyed.add(read.name);
  }

  get sources(): ViewSource[] {
    const sources = new Map<string, ViewSource>();
    for (const { name, table, columns } of this.reads) {
      const earlier = sources.get(name)?.columns;
      sources.set(name, {
        name,
        written: name,
        columns: columns.map(({ id, name: column }, at) => ({
          name: column,
          fromFile: table?.columns[at].fromFile,
          used: this.used.has(id) || earlier?.[at].used,
        })),
        ...(this.keyed.has(name) && { usesPrimaryKey: true }),
      });
    }
    return [...sources.values()];
  }
}

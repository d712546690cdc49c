import { columnRef, columnsOf, type Expression } from '../expressions/expression.js';
import type { Attribute } from '../plan/attribute.js';
import { quoted, sqlError } from '../types/errors.js';
import { qualifiedName } from './qualified-names.js';
import { type Modified, withModifiers } from './typing/modifiers.js';

export interface ScopeColumn {
  /** Null for a column that USING merged, or one of a subquery with no alias. */
  readonly table: string | null;
  /** Set for a table or view with no alias, whose schema may then qualify it. */
  readonly schema?: string;
  readonly name: string;
  readonly expression: Expression;
  /** After USING, the two sides' own columns need their table's name. */
  readonly qualifiedOnly?: boolean;
  /** The one column of a function in FROM, for which the function's alias also stands. */
  readonly isWholeRow?: boolean;
  /** Of a table or view: its whole row as it is now, which the query of an older view may not be able to name. */
  readonly row?: readonly ScopeColumn[];
  /** NULL where an outer join found no row of this table. */
  readonly presence?: Expression;
}

export interface Reference {
  readonly schema?: string;
  readonly table?: string;
  readonly name: string;
}

/** The parts of a column's name, which that of its table may come before. */
export function splitReference(names: readonly string[]): Reference {
  const name = names[names.length - 1];
  if (names.length === 1) return { name };
  const { schema, name: table } = qualifiedName(names.slice(0, -1));
  return { schema, table, name };
}

/** The columns that names in an expression can refer to. */
export class Scope {
  static readonly EMPTY = new Scope([], []);

  constructor(
    readonly columns: readonly ScopeColumn[],
    readonly tables: readonly string[],
  ) {}

  static of(table: string | null, names: readonly string[], attributes: readonly (Attribute & Modified)[]): Scope {
    const columns = attributes.map(({ id, type, modifiers }, at) => ({
      table,
      name: names[at],
      expression: withModifiers(columnRef(id, type), modifiers),
    }));
    return new Scope(columns, table === null ? [] : [table]);
  }

  private knownIds: Set<number> | undefined;

  /** The plan's columns that are known by a name. */
  get ids(): ReadonlySet<number> {
    return (this.knownIds ??= columnsOf(
      [...this.columns, ...[...new Set(this.columns.map(({ row }) => row))].flatMap((row) => row ?? [])].flatMap(
        ({ expression, presence }) => [expression, presence ?? expression],
      ),
    ));
  }

  beside(other: Scope): Scope {
    const twice = this.tables.find((table) => other.tables.includes(table));
    if (twice !== undefined) throw sqlError('duplicate_alias', `table name ${quoted(twice)} specified more than once`);
    return new Scope([...this.columns, ...other.columns], [...this.tables, ...other.tables]);
  }

  /** What `*` or `table.*` stands for. */
  star(table?: string): ScopeColumn[] {
    if (table === undefined) return this.columns.filter((column) => !column.qualifiedOnly);
    if (this.tables.includes(table)) return this.columns.filter((column) => column.table === table);
    throw sqlError('undefined_table', `missing FROM-clause entry for table ${quoted(table)}`);
  }

  has(name: string): boolean {
    return this.star().some((column) => column.name === name);
  }

  resolve(name: string, table?: string): ScopeColumn {
    const visible = this.star(table);
    const found = visible.filter((column) => column.name === name);
    if (found.length === 1) return found[0];
    const written = quoted(table === undefined ? name : `${table}.${name}`);
    if (found.length > 1) throw sqlError('ambiguous_column', `column reference ${written} is ambiguous`);
    const simplified = (text: string) => text.toLowerCase().replace(/[\s_]/g, '');
    const alike = visible.find((column) => simplified(column.name) === simplified(name));
    throw sqlError('undefined_column', `column ${written} does not exist`, {
      hint: alike && `Perhaps you meant ${quoted(alike.name)}, with its double quotes.`,
    });
  }

  /** For messages. */
  nameOf(id: number): string {
    const found = this.columns.find(({ expression }) => expression.kind === 'column' && expression.column === id);
    return [found?.table, found?.name].filter(Boolean).join('.');
  }
}

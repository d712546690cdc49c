import type { A_Expr, ColumnRef, FuncCall, Node, RangeVar, TypeName } from 'libpg-query';
import { namesOf } from '../../src/sql/parse.js';
import { findAll, quoteName, treeOf } from '../syntax.js';
import type { Query, Table, View } from '../transcript.js';
import type { Session } from './session.js';

/** Objects from this number on were made by users. */
const FIRST_USER_OID = 16_384;

const USER_NAMES = [
  ['function or aggregate', 'pg_proc', 'proname'],
  ['type', 'pg_type', 'typname'],
  ['operator', 'pg_operator', 'oprname'],
]
  .map(([kind, from, name]) => `SELECT '${kind}', ${name} FROM ${from} GROUP BY 2 HAVING min(oid) >= ${FIRST_USER_OID}`)
  .join(' UNION ALL ');

const PROBED_OPERATORS = `SELECT FROM pg_depend JOIN pg_rewrite ON objid = pg_rewrite.oid
  WHERE ev_class = 'probed'::regclass AND refclassid = 'pg_operator'::regclass`;

const RELATION = `SELECT oid < ${FIRST_USER_OID}, relkind, relhassubclass,
  (SELECT string_agg(
      format('%I %s', attname, CASE atttypid WHEN 'name'::regtype THEN 'text' ELSE format_type(atttypid, atttypmod) END),
      ', ' ORDER BY attnum)
    FROM pg_attribute WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped)
  FROM pg_class WHERE oid = to_regclass($1)`;

/** The primary key and the plain indexes, without their names. Those of a parent do not cover its children's rows. */
const KEYS = `SELECT CASE WHEN indisprimary THEN format('ALTER TABLE %s ADD PRIMARY KEY %s', $1::text, list)
    ELSE format('CREATE %s INDEX ON %s %s', CASE WHEN indisunique AND indimmediate THEN 'UNIQUE' END, $1::text, list) END
  FROM pg_index JOIN pg_class ON pg_class.oid = indrelid,
    substring(pg_get_indexdef(indexrelid) FROM 'USING btree (\\(\\w+( DESC)?(, \\w+( DESC)?)*\\))$') list
  WHERE indrelid = to_regclass($1) AND list IS NOT NULL AND NOT relhassubclass ORDER BY indexrelid`;

type Relation =
  | { readonly kind: 'missing' | 'view' }
  | { readonly kind: 'table'; readonly version: number; readonly hasChildren: boolean }
  | { readonly kind: 'unmirrored'; readonly reason: string };

export interface Needs extends Pick<Query, 'tables' | 'views'> {
  readonly outOfScope?: string;
}

/** Copies out of PostgreSQL the tables and views that each query reads, as they are at that moment. */
export class Mirror {
  readonly tables: Table[] = [];
  private readonly versions = new Map<string, number>();
  private readonly viewTexts = new Map<string, string>();
  private readonly relations = new Map<string, Relation>();
  private userNames?: Set<string>;
  private hasOperators?: boolean;

  constructor(private readonly session: Session) {}

  /** To be told of each statement that may have changed something. */
  noteChange(sql: string, tree: Node): void {
    this.relations.clear();
    this.userNames = this.hasOperators = undefined;
    if (!('ViewStmt' in tree)) return;
    const permanent = sql.replace(/^CREATE\s+(OR\s+REPLACE\s+)?(TEMP\w*\s+)?/i, 'CREATE ');
    this.viewTexts.set(tree.ViewStmt.view?.relname ?? '', permanent);
  }

  async needsOf(query: Node | undefined): Promise<Needs> {
    const tables = new Map<string, number | null>();
    const views = new Map<string, View>();
    const reasons: string[] = [];
    const visit = async (tree: Node | undefined, path: readonly string[]): Promise<void> => {
      reasons.push(...(await this.foreignObjects(tree)));
      for (const { schemaname, relname: name = '', inh } of findAll<RangeVar>(tree, 'RangeVar')) {
        if (schemaname !== undefined && schemaname !== 'public') reasons.push('a system catalog or another schema');
        const relation = this.relations.get(name) ?? (await this.read(name));
        this.relations.set(name, relation);
        if (relation.kind === 'unmirrored') reasons.push(relation.reason);
        else if (relation.kind === 'missing') tables.set(name, null);
        else if (relation.kind === 'table') {
          tables.set(name, relation.version);
          if (relation.hasChildren && !inh) reasons.push('table inheritance');
        } else if (!path.includes(name)) {
          const sql = this.viewTexts.get(name) ?? '';
          await visit(treeOf(sql), [...path, name]);
          tables.set(name, null);
          views.set(name, { name, sql });
        }
      }
    };
    await visit(query, []);
    return { tables: [...tables], views: [...views.values()], outOfScope: reasons.at(0) };
  }

  /** An operator with a built-in name, such as `=`, shows only in what a view of the query would depend on. */
  async usesOwnOperator(sql: string): Promise<boolean> {
    const { session } = this;
    this.hasOperators ??= (await session.rows(`SELECT FROM pg_operator WHERE oid >= ${FIRST_USER_OID}`)).length > 0;
    if (!this.hasOperators || !(await session.probe(`CREATE TEMP VIEW probed AS SELECT FROM (${sql}\n) q`)))
      return false;
    const uses = await session.rows(PROBED_OPERATORS);
    await session.rows('DROP VIEW probed');
    return uses.length > 0;
  }

  private async foreignObjects(tree: Node | undefined): Promise<string[]> {
    const userNames = (this.userNames ??= new Set((await this.session.rows(USER_NAMES)).map((row) => row.join())));
    const last = (names: Node[] | undefined) => namesOf(names).at(-1) ?? '';
    const functions = findAll<FuncCall>(tree, 'FuncCall').map(({ funcname }) => last(funcname));
    const columns = findAll<ColumnRef>(tree, 'ColumnRef').map(({ fields }) => last(fields));
    const used = {
      'function or aggregate': functions,
      type: findAll<TypeName>(tree, 'typeName').map(({ names }) => last(names)),
      operator: findAll<A_Expr>(tree, 'A_Expr').map(({ name }) => last(name)),
    };
    return [
      ...Object.entries(used)
        .filter(([kind, names]) => names.some((name) => userNames.has(`${kind},${name}`)))
        .map(([kind]) => `a user-defined ${kind}`),
      ...(functions.some((name) => /^(next|curr|set)val$/.test(name)) ? ['a sequence'] : []),
      ...(columns.some((name) => /^(ctid|tableoid|[xc]m(in|ax))$/.test(name)) ? ['a system column'] : []),
    ];
  }

  private async read(name: string): Promise<Relation> {
    const quoted = quoteName(name);
    const row = (await this.session.rows(RELATION, quoted)).at(0);
    if (!row) return { kind: 'missing' };
    const [isSystem, kind, hasChildren, columns] = row;
    if (isSystem === 'true') return { kind: 'unmirrored', reason: 'a system catalog or another schema' };
    if (kind === 'v') return { kind: 'view' };
    if (columns === null) return { kind: 'unmirrored', reason: 'a table without columns' };
    const text = await this.session.attempt(() =>
      this.session.copyOut(`COPY (TABLE ${quoted}) TO STDOUT (FORMAT csv, HEADER)`),
    );
    if (text instanceof Error) return { kind: 'unmirrored', reason: text.message };
    const keys = (await this.session.rows(KEYS, quoted)).flat();
    const table = { name, sql: [`CREATE TABLE ${quoted} (${columns})`, ...keys].join('; '), csv: { text } };
    const version = this.versions.get(table.sql + text) ?? this.tables.push(table) - 1;
    this.versions.set(table.sql + text, version);
    return { kind: 'table', version, hasChildren: hasChildren === 'true' };
  }
}

// A grammar of random queries in which every relation has the columns a, b, n and t, so that any part can stand inside
// any other. No query can fail, and none leaves its rows open: whatever picks among rows orders by all that it returns.

const COLUMNS = ['a', 'b', 'n', 't'] as const;
type Column = (typeof COLUMNS)[number];

const TYPES = { a: 'integer', b: 'integer', n: 'numeric', t: 'text' };
const TEXTS = { a: ['0', '1', '2', '3'], b: ['1', '2'], n: ['1', '2', '0.5'], t: ['', 'x', 'xy'] };
const TABLES = ['r', 's', 'u'];

/** What a part of a query may refer to, and how deep it may nest. */
interface Place {
  /** Of the query's own FROM, or where there is none, of the nearest around it. */
  readonly own: readonly string[];
  readonly outer: readonly string[];
  readonly tables: readonly string[];
  readonly depth: number;
}

const deeper = (place: Place): Place => ({ ...place, depth: place.depth - 1 });
const seeing = (place: Place, own: readonly string[]): Place => ({
  ...place,
  own,
  outer: [...place.outer, ...place.own],
});

export class QueryWriter {
  private names = 0;

  /** `numbers` is an endless source of random whole numbers. */
  constructor(private readonly numbers: Iterator<number>) {}

  private below(end: number): number {
    return (this.numbers.next().value as number) % end;
  }

  private pick<T>(...choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  private either(...choices: (() => string)[]): string {
    return this.pick(...choices)();
  }

  private sometimes(oneIn: number, write: () => string): string {
    return this.below(oneIn) === 0 ? write() : '';
  }

  private newName(): string {
    return `x${++this.names}`;
  }

  private each(write: (column: Column) => string): string {
    return COLUMNS.map((column) => `${write(column)} AS ${column}`).join(', ');
  }

  private constant(column: Column): string {
    return `${this.below(6) === 0 ? 'NULL' : `'${this.pick(...TEXTS[column])}'`}::${TYPES[column]}`;
  }

  /** Statements that make the tables. */
  /** One or more statements that change the tables. */
  changes(): string {
    const row = () => `(${COLUMNS.map((column) => this.constant(column)).join(', ')})`;
    const [table, column, other] = [this.pick(...TABLES), this.pick(...COLUMNS), this.pick(...COLUMNS)];
    const where = `WHERE ${other} IS NOT DISTINCT FROM ${this.constant(other)}`;
    const change = this.either(
      () => `INSERT INTO ${table} VALUES ${row()}${this.sometimes(2, () => `, ${row()}`)}`,
      () => `UPDATE ${table} SET ${column} = ${this.constant(column)} ${where}`,
      () => `DELETE FROM ${table} ${where}`,
    );
    return change + this.sometimes(2, () => `; ${this.changes()}`);
  }

  tables(): string {
    const row = () => `(${COLUMNS.map((column) => this.constant(column)).join(', ')})`;
    const create = (table: string) => {
      const rows = Array.from({ length: this.pick(0, 1, 3, 4, 5, 5, 6, 6) }, row);
      const insert = rows.length > 0 ? `INSERT INTO ${table} VALUES ${[...rows, rows[0]].join(', ')};` : '';
      return `CREATE TABLE ${table} (${COLUMNS.map((column) => `${column} ${TYPES[column]}`).join(', ')}); ${insert}`;
    };
    return TABLES.map(create).join('\n');
  }

  private column(aliases: readonly string[], column: Column): string {
    if (aliases.length === 0) return this.constant(column);
    return `${this.pick(...aliases)}.${TYPES[column] === 'integer' ? this.pick('a', 'a', 'b') : column}`;
  }

  private value(place: Place, column: Column): string {
    const own = () => this.column(place.own, column);
    if (this.below(3) > 0) return own();
    const other = () => this.value(deeper(place), column);
    return this.either(
      () => this.constant(column),
      () => this.column(place.outer, column),
      () => `coalesce(${own()}, ${other()})`,
      () => (TYPES[column] === 'integer' ? `(${own()} + ${other()}) % 4` : `nullif(${own()}, ${other()})`),
      () => `CASE WHEN ${this.condition(deeper(place))} THEN ${other()} ELSE ${own()} END`,
      ...(place.depth > 0 && TYPES[column] === 'integer' ? [() => this.guarded(place)] : []),
      ...(place.depth > 0 ? [() => this.scalar(place, column), () => this.scalar(place, column)] : []),
    );
  }

  /** A division that would fail but for its CASE, though it stands in a subquery or beside one. */
  private guarded(place: Place): string {
    const divisor = this.column(place.own, 'a');
    const [alias, table] = [this.newName(), this.pick(...place.tables)];
    const quotient = `3 / ${divisor}`;
    const value = this.pick(
      `(${quotient} IN (SELECT a FROM ${table}))::integer`,
      `EXISTS (SELECT FROM ${table} ${alias} WHERE ${alias}.a = ${quotient})::integer`,
      `(SELECT max(${alias}.b + ${quotient}) FROM ${table} ${alias})`,
    );
    return `CASE WHEN ${divisor} <> 0 THEN ${value} END`;
  }

  /** The FROM and WHERE of a subquery, which is mostly correlated. */
  private subqueryBody(place: Place): { text: string; inside: Place } {
    const { text, inside } = this.from(deeper(place));
    const link = () => this.comparison(inside.own, place.own);
    const conditions = [this.below(4) > 0 ? link() : '', this.sometimes(3, () => this.condition(inside))].filter(
      Boolean,
    );
    return {
      text: `${text} ${conditions.length > 0 ? `WHERE ${conditions.join(this.pick(' AND ', ' AND ', ' OR '))}` : ''}`,
      inside,
    };
  }

  private scalar(place: Place, column: Column): string {
    const { text, inside } = this.subqueryBody(place);
    return this.either(
      () => `(SELECT ${this.aggregate(inside, column)} ${text} ${this.sometimes(5, () => 'HAVING count(*) > 1')})`,
      () =>
        `(SELECT ${this.value(inside, column)} ${text} ORDER BY 1 ${this.direction()} LIMIT 1 ${this.sometimes(4, () => 'OFFSET 1')})`,
      () => `(SELECT DISTINCT ${this.column(place.own, column)} ${text})`,
      () => `(ARRAY(SELECT ${this.value(inside, column)} ${text} ORDER BY 1 ${this.direction()}))[2]`,
    );
  }

  private comparison(left: readonly string[], right: readonly string[]): string {
    const column = this.pick<Column>('a', 'a', 'a', 'n', 't');
    const operator = this.pick('=', '=', '=', '=', '<', '>=', '<>', 'IS NOT DISTINCT FROM');
    return `${this.column(left, column)} ${operator} ${this.column(right, column)}`;
  }

  private condition(place: Place): string {
    const column = this.pick(...COLUMNS);
    if (place.depth > 0 && this.below(2) === 0) return this.subqueryTest(place, column);
    return this.either(
      () => this.comparison(place.own, []),
      () => this.comparison(place.own, [...place.own, ...place.outer]),
      () => this.comparison(place.outer, place.own),
      () => `${this.value(place, column)} ${this.pick('<=', '<>', '=')} ${this.value(place, column)}`,
      () => `${this.value(place, column)} IS ${this.pick('', 'NOT')} NULL`,
      () => `(${this.condition(place)} ${this.pick('AND', 'OR', 'OR NOT')} ${this.condition(deeper(place))})`,
    );
  }

  private subqueryTest(place: Place, column: Column): string {
    const rows = (...columns: Column[]) => {
      const { text, inside } = this.subqueryBody(place);
      return `(SELECT ${columns.map((one) => this.value(inside, one)).join(', ')} ${text})`;
    };
    const value = (one: Column) => this.value(deeper(place), one);
    const quantified = () =>
      this.pick('IN', 'IN', 'NOT IN', 'NOT IN', `${this.pick('=', '<>', '<', '>=')} ${this.pick('ANY', 'ALL')}`);
    const test = this.either(
      () => `${this.pick('', 'NOT')} EXISTS ${rows(column)}`,
      () => `${value(column)} ${quantified()} ${rows(column)}`,
      () => `(${value('a')}, ${value(column)}) ${quantified()} ${rows('a', column)}`,
      () => `${value('t')} ${this.pick('LIKE ANY', 'NOT LIKE ALL')} ${rows('t')}`,
      () => `${value(column)} ${this.pick('=', '<')} ${this.scalar(place, column)}`,
    );
    return `(${test}) ${this.sometimes(5, () => this.pick('IS NULL', 'IS NOT TRUE', 'IS NOT FALSE'))}`;
  }

  private direction(): string {
    return this.pick('', 'DESC', 'NULLS FIRST', 'DESC NULLS LAST');
  }

  /** Its argument always reads its own query, to which it therefore belongs. */
  private aggregate(place: Place, column: Column): string {
    const own = this.column(place.own, column);
    const argument = this.below(4) === 0 ? `coalesce(${own}, ${this.value(place, column)})` : own;
    const filter = this.sometimes(5, () => `FILTER (WHERE ${own} IS NULL OR ${this.condition(deeper(place))})`);
    const ofAnyType = [
      `${this.pick('min', 'max')}(${argument}) ${filter}`,
      `${this.pick('mode()', 'percentile_disc(0.5)')} WITHIN GROUP (ORDER BY ${argument} ${this.direction()}) ${filter}`,
    ];
    if (column === 'n') return this.pick(...ofAnyType);
    const distinct = this.pick('', '', 'DISTINCT');
    if (column === 't')
      return this.pick(
        ...ofAnyType,
        `left(string_agg(${distinct} ${own}, '-' ORDER BY ${own} ${this.direction()}) ${filter}, 9)`,
      );
    const total = this.pick(
      'count(*)',
      `count(${distinct} ${this.pick(...place.own)}.*)`,
      `count(${distinct} ${argument})`,
      `sum(${distinct} ${argument})`,
    );
    return this.pick(...ofAnyType, ...Array<string>(3).fill(`(${total} ${filter} % 5)::integer`));
  }

  /** An item of FROM. `before` are the aliases to its left that it may read. */
  private item(place: Place, alias: string, before: readonly string[]): string {
    if (place.depth <= 0 || this.below(2) === 0) return `${this.pick(...place.tables)} ${alias}`;
    const isLateral = before.length > 0 && this.below(3) > 0;
    const inside = deeper(isLateral ? seeing(place, before) : place);
    const lateral = isLateral ? 'LATERAL' : '';
    const row = () => `(${COLUMNS.map((column) => this.value(inside, column)).join(', ')})`;
    if (this.below(4) > 0) return `${lateral} (${this.query(inside)}) ${alias}`;
    const list = (column: Column) => `unnest(ARRAY[${this.value(inside, column)}, ${this.constant(column)}])`;
    return this.either(
      () => `${lateral} (VALUES ${row()}, ${row()}) ${alias} (a, b, n, t)`,
      () =>
        `ROWS FROM (generate_series(1, ${this.value(inside, 'a')}), ${list('b')}, ${list('n')}, ${list('t')}) ${alias} (a, b, n, t)`,
    );
  }

  private from(place: Place): { text: string; inside: Place } {
    const aliases = [this.newName()];
    let text = `FROM ${this.item(place, aliases[0], [])}`;
    for (let joins = this.pick(0, 0, 0, 1, 1, place.depth > 0 ? 2 : 0); joins > 0; joins--) {
      const alias = this.newName();
      const type = this.pick('INNER', 'INNER', 'LEFT', 'LEFT', 'LEFT', 'RIGHT', 'FULL', 'CROSS');
      const item = this.item(place, alias, type === 'RIGHT' || type === 'FULL' ? [] : aliases);
      const both = seeing(place, [...aliases, alias]);
      // PostgreSQL's full join needs an equality.
      const key = `${this.column(aliases, 'a')} = ${this.column([alias], 'a')}`;
      const more = () => `${key} AND ${this.condition(type === 'FULL' ? { ...both, depth: 0 } : deeper(both))}`;
      const loose = type === 'FULL' ? [] : [() => 'true', () => this.condition(both)];
      text += ` ${type} JOIN ${item} ${type === 'CROSS' ? '' : `ON ${this.either(() => key, more, ...loose)}`}`;
      aliases.push(alias);
    }
    if (aliases.length > 1 || this.below(8) > 0) return { text, inside: seeing(place, aliases) };
    const [other, both] = [this.newName(), this.newName()];
    const join = `NATURAL ${this.pick('INNER', 'LEFT', 'RIGHT', 'FULL')} JOIN ${this.item(place, other, [])}`;
    return { text: `FROM (${text.slice('FROM '.length)} ${join}) ${both}`, inside: seeing(place, [both]) };
  }

  private limit(place: Place): string {
    const count = () => (this.below(5) === 0 ? this.column(place.own, 'a') : String(this.pick(0, 1, 1, 2, 2, 3)));
    const offset = this.sometimes(3, () => `OFFSET ${count()}`);
    return this.either(
      () => `ORDER BY 1 ${this.direction()}, 4, 3 ${this.direction()}, 2 LIMIT ${count()} ${offset}`,
      () => `ORDER BY 2 ${this.direction()} FETCH FIRST ${1 + this.below(2)} ROWS WITH TIES`,
    );
  }

  /** Peers get the same value, so the order of ties does not show. */
  private windowCall(place: Place): string {
    const value = (column: Column) => this.value(deeper(place), column);
    const keys = `${this.sometimes(2, () => `PARTITION BY ${value(this.pick(...COLUMNS))}`)} ORDER BY ${value('a')} ${this.direction()}`;
    const frame = this.pick('', 'RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING', 'GROUPS 1 PRECEDING EXCLUDE GROUP');
    return `(${this.pick('rank()', 'dense_rank()', 'count(*)', `sum(${value('b')})`, `min(${value('a')})`)} OVER (${keys} ${frame}) % 5)::integer`;
  }

  private grouped(place: Place, inside: Place, body: string): string {
    const [a, t] = [this.column(inside.own, 'a'), this.column(inside.own, 't')];
    const sets = this.pick(
      `${a}, ${t}`,
      `${a}, ${t}`,
      `ROLLUP (${a}, ${t})`,
      `CUBE (${t}, ${a})`,
      `GROUPING SETS (${a}, ${t}, ${a})`,
    );
    const alias = this.newName();
    const perGroup = () =>
      `(SELECT count(*)::integer FROM ${this.pick(...place.tables)} ${alias} WHERE ${alias}.a <= ${a})`;
    const b = this.either(
      () => this.aggregate(inside, 'b'),
      () => this.aggregate(inside, 'b'),
      () => `grouping(${t}, ${a})`,
      () => `(SELECT min(${alias}.a) FROM r ${alias} WHERE ${alias}.b <= max(${this.column(inside.own, 'b')}))`,
      perGroup,
    );
    const having = this.sometimes(
      3,
      () =>
        `HAVING ${this.either(
          () => a,
          () => this.aggregate(inside, 'a'),
          perGroup,
        )} >= ${this.column(place.own, 'a')}`,
    );
    return `SELECT ${a} AS a, ${b} AS b, ${this.aggregate(inside, 'n')} AS n, ${t} AS t ${body} GROUP BY ${sets} ${having}`;
  }

  private select(place: Place): string {
    const { text, inside } = this.from(place);
    const where = this.either(
      () => '',
      () => `WHERE ${this.condition(inside)}`,
      () => `WHERE ${place.own.length > 0 ? this.comparison(inside.own, place.own) : this.condition(inside)}`,
    );
    const body = `${text} ${where}`;
    const values = () => this.each((column) => this.value(inside, column));
    const all = COLUMNS.map((column) => `${inside.own[0]}.${column}`).join(', ');
    return this.either(
      () => `SELECT ${values()} ${body}`,
      () => `SELECT ${this.pick('', 'DISTINCT')} ${values()} ${body}`,
      () => `SELECT ${values()} ${body} ${this.limit(place)}`,
      () => `SELECT DISTINCT ON (1) ${all} ${body} ORDER BY 1, 2 ${this.direction()}, 3, 4`,
      () =>
        `SELECT ${this.each((column) => (column === 'b' ? this.windowCall(inside) : this.value(inside, column)))} ${body}`,
      () => `SELECT ${this.each((column) => this.aggregate(inside, column))} ${body}`,
      () => this.grouped(place, inside, body),
      () =>
        `SELECT ${this.each((column) => (column === 'b' ? `generate_series(1, ${this.value(inside, 'b')})` : this.value(inside, column)))} ${body} ${this.pick('', 'OFFSET 0')}`,
    );
  }

  /** UNION ALL ends because `a` grows, and UNION because there are only so many values. */
  private recursion(place: Place, name: string): string {
    const [last, other] = [this.newName(), this.newName()];
    const all = this.pick('', 'ALL');
    const inside = seeing(deeper(place), [last, other]);
    const step = this.each((column) => (all && column === 'a' ? `${last}.a + 1` : this.value(inside, column)));
    const join = `${this.pick('', 'LEFT')} JOIN ${this.item(deeper(place), other, [last])} ON ${last}.a = ${other}.a`;
    const where = `${last}.a < 3 ${this.sometimes(2, () => `AND ${this.condition(inside)}`)}`;
    return `RECURSIVE ${name} AS ((${this.query(deeper(place))}) UNION ${all} SELECT ${step} FROM ${name} ${last} ${join} WHERE ${where})`;
  }

  private with(place: Place): string {
    const name = this.newName();
    const definition = this.either(
      () => `${name} AS ${this.pick('', '', 'MATERIALIZED')} (${this.query(deeper(place))})`,
      () => this.recursion(place, name),
    );
    return `WITH ${definition} ${this.select({ ...place, tables: [...place.tables, name, name, name, name] })}`;
  }

  query(place: Place = { own: [], outer: [], tables: TABLES, depth: this.pick(1, 2, 2, 3) }): string {
    if (place.depth <= 0 || this.below(3) > 0) return this.select(place);
    const side = () => `(${this.query(deeper(place))})`;
    const operator = () => `${this.pick('UNION', 'UNION', 'INTERSECT', 'EXCEPT')} ${this.pick('', 'ALL')}`;
    return this.either(
      () => this.with(place),
      () =>
        `${side()} ${operator()} ${side()} ${this.sometimes(3, () => `${operator()} ${side()}`)} ${this.sometimes(3, () => this.limit(place))}`,
    );
  }
}

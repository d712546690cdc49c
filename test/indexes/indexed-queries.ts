// Random tables with indexes and a history of writes, and queries that those indexes can serve.

const LONG = 'x'.repeat(130);

/** Values of each type, some of them equal though written differently. */
const VALUES: Readonly<Record<string, readonly string[]>> = {
  integer: ['-2147483648', '-1', '0', '1', '2', '3', '7', '2147483647'],
  smallint: ['-3', '0', '1', '2', '3'],
  bigint: ['-9007199254740993', '0', '1', '2', '3', '9007199254740992', '9007199254740993'],
  numeric: ['-0.5', '0', '1', '1.0', '1.00', '2.25', '3', '1e30', 'NaN', '0.000000000000000000001'],
  'numeric(6,2)': ['-0.5', '0', '1', '2', '2.25', '3'],
  real: ['-0', '0', '0.1', '1', 'NaN', '-Infinity'],
  'double precision': ['-0', '0', '0.1', '1', 'NaN', 'Infinity'],
  boolean: ['true', 'false'],
  text: ['', 'Z', 'a', 'a ', 'ab', 'é', '\uffee', '😀', `${LONG}a`, `${LONG}b`, `${LONG.slice(2)}\u{10ffff}a`],
  'varchar(5)': ['', 'a', 'a ', 'ab', 'b'],
  'char(3)': ['', 'a', 'a ', 'a\t', 'ab'],
  date: ['-infinity', '1999-12-31', '2024-02-29', '2024-03-01'],
  timestamp: ['2024-02-29', '2024-02-29 00:00:00.000001', '9999-12-31 23:59:59.999999', 'infinity'],
  timestamptz: ['1969-12-31 23:59:59', '2024-02-29', '2024-02-29 01:00+01', '2024-03-01'],
  time: ['00:00', '12:00:00.000001', '24:00'],
  interval: ['-1 hour', '1 day', '24 hours', '9 days', '10 days', '1 month', '30 days'],
  uuid: ['00000000-0000-0000-0000-000000000000', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'],
  jsonb: ['1', '1.0', '9', '10', '"a"', 'null', '{"a": 1}', '[1]'],
  'integer[]': ['{}', '{9}', '{10}', '{9,NULL}', '{9,1}'],
};

const PARTITIONS = `PARTITION BY RANGE (id); CREATE TABLE low PARTITION OF t FOR VALUES FROM (MINVALUE) TO (6);
  CREATE TABLE high PARTITION OF t FOR VALUES FROM (6) TO (MAXVALUE)`;

const NUMBERS = ['integer', 'smallint', 'bigint', 'numeric', 'numeric(6,2)'];
const COLUMNS = ['a', 'b', 'c'] as const;
type Column = (typeof COLUMNS)[number];

interface Key {
  readonly column: Column;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface IndexedQuery {
  readonly sql: string;
  /** If it has an ORDER BY, which may leave ties: a query that gives each id its rank among the peers. */
  readonly ranks?: string;
  /** Whether that order has a LIMIT, which may choose among ties. */
  readonly isCut?: boolean;
}

function keyText({ column, descending, nullsFirst }: Key, table = ''): string {
  return `${table}${column} ${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
}

export class IndexedWriter {
  private readonly types: Record<Column, string>;
  private readonly indexes: readonly (readonly Key[])[];
  private lastId = 0;

  /** `numbers` is an endless source of random whole numbers. */
  constructor(private readonly numbers: Iterator<number>) {
    const type = () => this.pick(...Object.keys(VALUES));
    this.types = { a: type(), b: type(), c: 'integer' };
    this.indexes = this.list(2, 2, () => {
      const first = this.below(3);
      return this.list(1, 3, (at) => {
        const descending = this.oneIn(3);
        return { column: COLUMNS[(first + at) % 3], descending, nullsFirst: descending !== this.oneIn(4) };
      });
    });
  }

  private below(end: number): number {
    return (this.numbers.next().value as number) % end;
  }

  private oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  private pick<T>(...choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  private list<T>(least: number, most: number, make: (at: number) => T): T[] {
    return Array.from({ length: least + this.below(most - least + 1) }, (_, at) => make(at));
  }

  private stored(column: Column): string {
    return this.oneIn(7) ? 'NULL' : `'${this.pick(...VALUES[this.types[column]])}'`;
  }

  /** Sometimes of another type. */
  private constant(column: Column): string {
    const own = this.types[column];
    const others = NUMBERS.includes(own) ? NUMBERS : /^(real|double)/.test(own) ? ['real', 'double precision'] : [own];
    const type = this.oneIn(4) ? this.pick(...others) : own;
    return `'${this.pick(...VALUES[type])}'::${type}`;
  }

  private insert(table: string, most: number): string {
    // Ids come out of order, so that the segments overlap in the primary key too.
    const row = () =>
      `(${(++this.lastId * (this.oneIn(5) ? -1 : 1)).toString()}, ${COLUMNS.map((c) => this.stored(c)).join()})`;
    return `INSERT INTO ${table} VALUES ${this.list(1, most, row).join()};`;
  }

  tables(): string {
    const columns = `id integer PRIMARY KEY, ${COLUMNS.map((column) => `${column} ${this.types[column]}`).join()}`;
    const [early, late] = this.indexes.map(
      (keys, at) => `CREATE INDEX t_${at} ON t (${keys.map((key) => keyText(key)).join()});`,
    );
    const partitions = this.oneIn(4) ? PARTITIONS : '';
    const write = () =>
      this.pick(
        () => this.insert('t', 8),
        () => `DELETE FROM t WHERE id % 5 = ${this.below(5)} AND ${this.test(this.pick(...COLUMNS))};`,
        () => `DELETE FROM t WHERE id = ${this.below(20)};`,
        () => `UPDATE t SET a = ${this.stored('a')} WHERE id IN (${this.list(1, 4, () => this.below(20)).join()});`,
        () => `UPDATE t SET c = ${this.stored('c')} WHERE ${this.conditions(this.pick(...this.indexes)).text};`,
      )();
    return [
      `CREATE TABLE s (${columns}); CREATE TABLE t (${columns}) ${partitions};`,
      early,
      this.insert('t', 30),
      late,
      this.pick('', 'CLUSTER t USING t_0;', 'CLUSTER t USING t_1;'),
      ...this.list(0, 4, write),
      this.insert('s', 5),
    ].join('\n');
  }

  private equality(column: Column): string {
    return this.oneIn(6) ? `t.${column} IS NULL` : `t.${column} = ${this.constant(column)}`;
  }

  private test(column: Column): string {
    const values = (least: number, most: number) => this.list(least, most, () => this.constant(column)).join();
    const range = () => `t.${column} ${this.pick('<', '<=', '>', '>=')} ${this.constant(column)}`;
    const isText = /^(text|varchar|char)/.test(this.types[column]);
    return this.pick(
      range,
      () => `${range()} AND ${range()}`,
      () => `${this.constant(column)} ${this.pick('<', '>=')} t.${column}`,
      () => `t.${column} IN (${values(2, 3)})`,
      () => `t.${column} IN (${values(9, 10)}, NULL)`,
      () => `(${this.equality(column)} OR ${this.equality(column)}${this.pick('', ' AND t.id > 5')})`,
      () => `t.${column} IS NOT NULL`,
      () => (isText ? `t.${column} LIKE '${this.pick('a%', 'a_', 'ab', 'xx%b', '%a', '😀%')}'` : this.equality(column)),
    )();
  }

  /** Equalities for some first keys, perhaps a test of the next, and perhaps one of any column. */
  private conditions(keys: readonly Key[]): { text: string; fixed: number } {
    const fixed = this.below(Math.min(2, keys.length) + 1) * this.below(2);
    const parts = keys.slice(0, fixed).map(({ column }) => this.equality(column));
    if (fixed < keys.length && !this.oneIn(3)) parts.push(this.test(keys[fixed].column));
    if (this.oneIn(4)) parts.push(this.test(this.pick(...COLUMNS)));
    if (this.oneIn(6)) parts.push(`t.id ${this.pick('<', '>')} ${this.below(12)}`);
    return { text: parts.join(' AND ') || 'true', fixed };
  }

  private ordered(keys: readonly Key[]): IndexedQuery {
    const { text, fixed } = this.conditions(keys);
    const backward = this.oneIn(2);
    const first = this.oneIn(4) ? 0 : Math.min(fixed, keys.length - 1);
    const order = keys.slice(first, first + 1 + this.below(2)).map(({ column, descending, nullsFirst }) => {
      const [turned, nullsTurned] = [backward !== this.oneIn(12), backward !== this.oneIn(6)];
      return keyText({ column, descending: descending !== turned, nullsFirst: nullsFirst !== nullsTurned }, 't.');
    });
    const by = this.oneIn(6) ? `t.id ${backward ? 'DESC' : ''}, t.a` : order.join();
    const from = this.pick('t', 't', 't', 't LEFT JOIN s ON s.id = t.c', 's JOIN t ON s.id = abs(t.id % 9) + 25');
    const limit = this.pick('', '', `LIMIT ${1 + this.below(5)}`, 'LIMIT 4 OFFSET 2');
    return {
      sql: `SELECT t.* FROM ${from} WHERE ${text} ORDER BY ${by} ${limit}`,
      ranks: `SELECT id, rank() OVER (ORDER BY ${by}) FROM t`,
      isCut: limit !== '',
    };
  }

  private joined(keys: readonly Key[]): string {
    const equalities = keys.slice(0, 1 + this.below(keys.length)).map(({ column }, at) => {
      if (at === 0 && keys.length > 1 && this.oneIn(4)) return this.equality(column);
      return `t.${column} ${this.oneIn(5) ? 'IS NOT DISTINCT FROM' : '='} s.${column}`;
    });
    const extra = this.pick([], [], ['t.id > 7'], ['t.id % 2 <> s.id % 2'], [this.test(this.pick(...COLUMNS))]);
    const on = [...(this.oneIn(6) ? ['t.id = s.c::bigint'] : equalities), ...extra].join(' AND ');
    const { column } = keys[0];
    return this.pick(
      `SELECT * FROM s JOIN t ON ${on}`,
      `SELECT * FROM s LEFT JOIN t ON ${on}`,
      `SELECT s.id, t.x FROM s ${this.pick('', 'LEFT')} JOIN (SELECT *, coalesce(c / 2, 9) AS x FROM t) t ON ${on}`,
      `SELECT * FROM s WHERE ${this.pick('', 'NOT')} EXISTS (SELECT FROM t WHERE ${on})`,
      `SELECT id, EXISTS (SELECT FROM t WHERE ${on}) FROM s`,
      `SELECT id, (SELECT sum(t.id) FROM t WHERE ${on}) FROM s`,
      `SELECT s.id, top.* FROM s, LATERAL (SELECT * FROM t WHERE ${on} ORDER BY t.id LIMIT 2) top`,
      `SELECT * FROM t WHERE ${column} IN (SELECT ${column} FROM s)`,
    );
  }

  query(): IndexedQuery {
    const keys = this.pick(...this.indexes);
    const where = () => this.conditions(keys).text;
    return this.pick<() => IndexedQuery>(
      () => ({ sql: `SELECT * FROM t WHERE ${where()}` }),
      () => ({ sql: `SELECT min(c), max(c)${this.pick('', ', max(id)')} FROM t WHERE ${where()}` }),
      () => this.ordered(keys),
      () => this.ordered(keys),
      () => ({ sql: this.joined(keys) }),
      () => ({ sql: this.joined(keys) }),
    )();
  }
}

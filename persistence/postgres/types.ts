import { arrayOf, type ElementType, type SqlType, TYPES } from '../../src/types/sql-type.js';
import type { Connection } from './connection.js';

const BUILT_IN: Readonly<Partial<Record<number, ElementType>>> = {
  16: 'boolean',
  17: 'bytea',
  20: 'bigint',
  21: 'smallint',
  23: 'integer',
  25: 'text',
  114: 'json',
  700: 'real',
  701: 'double precision',
  1042: 'bpchar',
  1043: 'varchar',
  1082: 'date',
  1083: 'time',
  1114: 'timestamp',
  1184: 'timestamptz',
  1186: 'interval',
  1700: 'numeric',
  2950: 'uuid',
  3802: 'jsonb',
};

interface TypeRow {
  readonly oid: number;
  readonly name: string;
  readonly kind: string;
  /** A domain's base, or an array's element. */
  readonly inner: number;
  readonly modifier: number;
  /** Of a composite type, which has its fields there. */
  readonly relation: number;
  readonly variants: string[];
  /** The types of those fields. */
  readonly fields: number[];
}

const TYPES_QUERY = `
  WITH RECURSIVE types AS NOT MATERIALIZED (
    SELECT t.*, CASE WHEN typtype = 'd' THEN typbasetype WHEN typoutput = 'array_out'::regproc THEN typelem ELSE 0 END AS inner
    FROM pg_type t
  ), needed(oid) AS (
    SELECT unnest($1::oid[])
    UNION SELECT unnest(types.inner || ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0))
    FROM needed JOIN types USING (oid)
  )
  SELECT oid, typname AS name, typtype AS kind, types.inner, typtypmod AS modifier, typrelid AS relation,
    ARRAY(SELECT e.oid || ' ' || enumlabel FROM pg_enum e WHERE enumtypid = types.oid ORDER BY 1) ||
    ARRAY(SELECT string_agg(attnum || ' ' || atttypid, ',' ORDER BY attnum) FROM pg_attribute
      WHERE attrelid = typrelid AND attnum > 0 HAVING count(*) > 0) AS variants,
    ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped) AS fields
  FROM needed JOIN types USING (oid)`;

function modifiersOf(name: ElementType, modifier: number): number[] | undefined {
  if (modifier < 0) return undefined;
  if (name === 'varchar' || name === 'bpchar') return [modifier - 4];
  // The scale is a signed number of eleven bits.
  if (name === 'numeric') return [(modifier - 4) >> 16, ((modifier - 4) << 21) >> 21];
  return name === 'interval' ? [modifier >> 16, Math.min(modifier & 0xffff, 6)] : [modifier];
}

/** What the source's catalog says of some types, and of those that they are made of. */
export class SourceTypes {
  private constructor(private readonly rows: ReadonlyMap<number, TypeRow>) {}

  static async read(connection: Connection, oids: readonly number[]): Promise<SourceTypes> {
    const rows = await connection.rows<TypeRow>(TYPES_QUERY, [[...new Set(oids)]]);
    return new SourceTypes(new Map(rows.map((row) => [row.oid, row])));
  }

  /** The relations that hold the fields of the composite types. */
  get relations(): number[] {
    return [...this.rows.values()].flatMap(({ relation }) => relation || []);
  }

  /** Undefined if Dogear has no such type. */
  map(oid: number, modifier: number): SqlType | undefined {
    const name = BUILT_IN[oid];
    if (name) return { name, modifiers: modifiersOf(name, modifier) };
    const row = this.rows.get(oid);
    if (row?.kind === 'e' || (row?.kind === 'b' && row.name === 'citext')) return { name: 'text' };
    if (!row?.inner) return undefined;
    if (row.kind === 'd') return this.map(row.inner, row.modifier);
    const element = this.map(row.inner, modifier);
    return element && !TYPES[element.name].element
      ? { ...element, name: arrayOf(element.name as ElementType) }
      : undefined;
  }

  /** Of an enum, or of a domain or array of one. */
  labelsOf(oid: number): string[] | undefined {
    const row = this.rows.get(oid);
    if (row?.kind === 'e') return row.variants.map((variant) => variant.slice(variant.indexOf(' ') + 1));
    return row?.inner ? this.labelsOf(row.inner) : undefined;
  }

  /** An enum's labels and a composite type's fields. If one of them goes, stored values are printed differently. */
  variantsOf(oid: number): string[] {
    const row = this.rows.get(oid);
    return row ? [...row.variants, ...[row.inner, ...row.fields].flatMap((each) => this.variantsOf(each))] : [];
  }
}

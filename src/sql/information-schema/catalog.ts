import { DATABASE, SCHEMA } from '../../functions/system.js';
import type { Snapshot } from '../../storage/snapshot.js';
import type { TypeName } from '../../types/sql-type.js';

/** A column that is left out is NULL. */
export type Row = Readonly<Record<string, string | number | undefined>>;

export interface Catalog {
  /** In PostgreSQL's order. */
  readonly columns: readonly (readonly [name: string, type: TypeName])[];
  rows(snapshot: Snapshot): Row[];
}

function ofType(type: TypeName) {
  return (names: string): Catalog['columns'] => names.split(' ').map((name) => [name, type]);
}

export const [identifiers, words, numbers] = (['text', 'varchar', 'integer'] as const).map(ofType);

export function qualified(prefix: string): Catalog['columns'] {
  return identifiers(`${prefix}_catalog ${prefix}_schema ${prefix}_name`);
}

export function placeOf({ name }: { readonly name: string }): Row {
  return { table_catalog: DATABASE, table_schema: SCHEMA, table_name: name };
}

export function yesOrNo(holds: boolean): string {
  return holds ? 'YES' : 'NO';
}

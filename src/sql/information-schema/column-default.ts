import { quoteIdentifier } from '../../functions/text/quoting.js';
import type { TableColumn } from '../../storage/table.js';

/** Tools know a serial column by its call of `nextval`. */
export function columnDefault({ default: sql, counter }: TableColumn): string | undefined {
  if (!counter || counter.identity) return sql;
  return `nextval('${quoteIdentifier(counter.name).replaceAll("'", "''")}'::regclass)`;
}

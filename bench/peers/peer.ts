import { join, JOIN_ORDER, SCAN } from '../dataset.js';

export type QueryName = 'scan' | 'sorted join';

/** The rows as the text of a JSON array, and what gets the next page. */
export interface PeerPage {
  readonly rows: string;
  readonly next: string | null;
}

export interface Peer {
  page(query: QueryName, limit: number, cursor?: string): Promise<PeerPage>;
  close?(cursor: string): Promise<void>;
}

/** One page by keyset. The limit is `$1`, and the keys of the last row before it follow. */
export function keysetSql(query: QueryName, isFirst: boolean, orders = 'orders'): string {
  if (query === 'scan') return `${SCAN} ${isFirst ? '' : 'WHERE id > $2::bigint'} ORDER BY id LIMIT $1`;
  // The first comparison is implied by the second, and lets DuckDB filter in its scan.
  const after = 'WHERE o.amount >= $2::numeric(10,2) AND (o.amount, o.id) > ($2::numeric(10,2), $3::bigint)';
  return `${join(orders)} ${isFirst ? '' : after} ${JOIN_ORDER} LIMIT $1`;
}

/** Takes the keys from the last object of the array, so that the database does no extra work for them. */
export function keysetPage(query: QueryName, rows: string | null): PeerPage {
  if (rows === null) return { rows: '[]', next: null };
  const { id, amount } = JSON.parse(rows.slice(rows.lastIndexOf('{'), -1)) as { id: number; amount: number };
  return { rows, next: query === 'scan' ? String(id) : `${amount}_${id}` };
}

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

/** One page by keyset; the parameters are the keys of the row before it. Both databases plan best with a literal limit. */
export function keysetSql(query: QueryName, limit: number, isFirst: boolean, orders = 'orders'): string {
  if (query === 'scan') return `${SCAN} ${isFirst ? '' : 'WHERE id > $1::bigint'} ORDER BY id LIMIT ${limit}`;
  const after = 'WHERE (o.amount, o.id) > ($1::numeric(10,2), $2::bigint)';
  return `${join(orders)} ${isFirst ? '' : after} ${JOIN_ORDER} LIMIT ${limit}`;
}

/** Takes the keys from the last object of the array, so that the database does no extra work for them. */
export function keysetPage(query: QueryName, rows: string | null): PeerPage {
  if (rows === null) return { rows: '[]', next: null };
  const { id, amount } = JSON.parse(rows.slice(rows.lastIndexOf('{'), -1)) as { id: number; amount: number };
  return { rows, next: query === 'scan' ? String(id) : `${amount}_${id}` };
}

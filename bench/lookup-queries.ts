export const TENANTS = 10_000;
export const PAGE_ROWS = 50;

export const BY_KEY = 'SELECT * FROM orders WHERE id = $1';
export const BY_TENANT = 'SELECT * FROM tenant_orders WHERE tenant_id = $1 ORDER BY ordered_at DESC';

/** The same for both systems: a copy of the orders, which belong to tenants at random, kept clustered. */
export const TENANT_TABLE = `
  CREATE TABLE tenant_orders AS
    SELECT id, (customer_id % ${TENANTS} + 1)::integer AS tenant_id, product, quantity, amount, ordered_at FROM orders;
  ALTER TABLE tenant_orders ADD PRIMARY KEY (id);
  CREATE INDEX by_tenant ON tenant_orders (tenant_id, ordered_at);
  CLUSTER tenant_orders USING by_tenant`;

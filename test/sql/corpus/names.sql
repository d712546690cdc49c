SELECT id, ID AS "Mixed Case", o.cid, (id), id::text, 1::integer, abs(id), -id, coalesce(id), nullif(id, 1) FROM orders o;
SELECT CASE WHEN true THEN 1 END, CASE WHEN true THEN 1 ELSE id END, (id + 1)::bigint, true, trim(item), 'a' FROM orders;
SELECT public.orders.id, orders.*, pg_catalog.abs(id), id OPERATOR(pg_catalog.+) 1 FROM public.orders;
SELECT c.*, k FROM customers c (k, n);
SELECT missing FROM orders; -- error
SELECT "ID" FROM orders; -- error
SELECT orders.id FROM orders o; -- error
SELECT x.* FROM orders; -- error
SELECT other.orders.* FROM orders; -- error
SELECT * FROM missing; -- error
SELECT * FROM other.orders; -- error
SELECT *; -- error
SELECT missing(1); -- error
SELECT id AS x FROM orders WHERE x = 1; -- error
SELECT id FROM orders WHERE; -- error

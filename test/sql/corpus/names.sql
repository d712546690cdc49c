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
SELECT public.orders.*, (SELECT public.orders.id FROM (SELECT 0 AS id) orders), 1::pg_catalog.int8 FROM orders;
SELECT public.o.id FROM orders o; -- error
WITH c AS (SELECT 1 AS n) SELECT public.c.n FROM c; -- error
SELECT elsewhere.public.orders.id FROM orders; -- error
SELECT a.b.public.orders.id FROM orders; -- error
SELECT * FROM elsewhere.public.orders; -- error
SELECT other.abs(1); -- error
SELECT public.abs(1); -- error
SELECT elsewhere.pg_catalog.abs(1); -- error
SELECT 1::other.int4; -- error
SELECT 1::public.int4; -- error
SELECT current_schema::text, current_schema()::text, count(information_schema.tables.table_name) FROM information_schema.tables WHERE table_name = 'orders';
SELECT pg_typeof(id)::text, pg_typeof(NULL)::text, pg_typeof(ARRAY[now()])::text, pg_typeof('a'::char)::text = 'character', pg_typeof(id) = pg_typeof(1), pg_typeof(generate_series(1, 2))::text FROM orders;
SELECT make_interval(days => id), make_interval(1, 2, secs => 1.5, weeks := id), make_interval(mins => NULL) FROM orders;
SELECT make_interval(days => 1, 2); -- error
SELECT make_interval(days => 1, days => 2); -- error
SELECT make_interval(1, years => 2); -- error
SELECT make_interval(minutes => 2); -- error
SELECT make_interval(days => 1.5); -- error

SELECT cid FROM orders UNION ALL SELECT cid FROM customers UNION ALL SELECT cid FROM nobody;
SELECT cid, item FROM orders UNION SELECT cid, name FROM customers ORDER BY item DESC, 1 LIMIT 9;
SELECT cid FROM orders INTERSECT SELECT cid FROM customers;
SELECT cid FROM orders INTERSECT ALL SELECT cid FROM customers;
SELECT cid FROM orders EXCEPT SELECT cid FROM customers WHERE vip;
SELECT cid FROM orders EXCEPT ALL SELECT cid FROM customers;
SELECT NULL, '1', 1 UNION SELECT 2.5, 3, 1::bigint UNION ALL SELECT 1, 2, 3;
(SELECT id FROM orders ORDER BY amount, id LIMIT 2) UNION ALL (SELECT cid FROM customers ORDER BY name LIMIT 3 OFFSET 1);
SELECT count(*), sum(x) FROM ((SELECT id x FROM orders ORDER BY id LIMIT 5) UNION ALL SELECT cid FROM customers) u WHERE x > 1;
SELECT count(*) FROM (SELECT interval '1 day' UNION SELECT '24 hours') u;
SELECT FROM orders UNION SELECT FROM customers;
SELECT 1 UNION SELECT 1, 2; -- error
SELECT 1 UNION SELECT name FROM customers; -- error
SELECT id FROM orders UNION SELECT 1 ORDER BY id + 1; -- error

-- WITH
WITH spent AS (SELECT cid, sum(amount) total FROM orders GROUP BY cid) SELECT a.cid, b.cid FROM spent a JOIN spent b ON a.total > b.total;
WITH a (x) AS (SELECT id FROM orders WHERE id < 9), b AS (SELECT p.x FROM a p JOIN a q ON p.x = q.x * 2) SELECT x FROM b UNION ALL SELECT x FROM b UNION ALL SELECT x FROM a;
WITH orders AS (SELECT id FROM orders WHERE id < 3) SELECT * FROM orders, (WITH orders AS (SELECT id * 2 FROM orders) TABLE orders) o;
WITH r AS (SELECT id, random() x FROM orders) SELECT count(*) FROM r a JOIN r b USING (id, x);
WITH unused AS (SELECT 1 / (id - id) FROM orders) SELECT 1;
WITH a AS (SELECT 1), a AS (SELECT 2) TABLE a; -- error
WITH a AS (TABLE b), b AS (SELECT 1) TABLE a; -- error

-- Recursion
WITH RECURSIVE r (n, f) AS (VALUES (1, 1::numeric) UNION ALL SELECT n + 1, f * n FROM r WHERE n < 22) TABLE r;
WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r WHERE n % 3 = 0 LIMIT 3;
WITH RECURSIVE r (id, path) AS (SELECT id, id::text FROM orders WHERE cid IS NULL OR id = 3 UNION ALL SELECT o.id, path || '/' || o.id FROM r JOIN orders o ON o.id / 2 = r.id) SELECT * FROM r ORDER BY path;
WITH RECURSIVE r (n) AS (SELECT cid FROM customers UNION SELECT n * 3 % 11 FROM r) SELECT n FROM r;
WITH RECURSIVE r (n) AS (SELECT cid FROM nobody UNION ALL SELECT n FROM r) SELECT count(*) FROM r;
WITH RECURSIVE top AS (SELECT max(cid) m FROM customers), r (n) AS (SELECT m - 4 FROM top UNION ALL SELECT (SELECT min(id) FROM orders WHERE id > n) FROM r, top WHERE n < m) SELECT a.n, b.n FROM r a JOIN r b ON a.n = b.n + 1;
WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + max FROM r, LATERAL (WITH RECURSIVE q (k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM q WHERE k < n) SELECT max(k) FROM q) s WHERE n < 4) TABLE r;
WITH RECURSIVE a AS (TABLE b), b (n) AS (SELECT 1 UNION SELECT 2) TABLE a;
WITH RECURSIVE r (n) AS (SELECT n FROM r UNION ALL SELECT 1) TABLE r; -- error
WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT a.n FROM r a, r b) TABLE r; -- error
WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT max(n) FROM r) TABLE r; -- error
WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 0.5 FROM r) TABLE r; -- error

-- A chain takes its types two sides at a time.
SELECT 16777217 UNION ALL SELECT 1 UNION ALL SELECT 2::real UNION ALL SELECT NULL UNION ALL SELECT 0.1::float8;
SELECT 1 UNION SELECT 1 UNION SELECT 2 UNION ALL SELECT 2 UNION ALL (SELECT 3 UNION SELECT 3) UNION ALL SELECT 2.5;
(SELECT 3 UNION ALL SELECT 1 ORDER BY 1 LIMIT 1) UNION ALL SELECT 2 UNION ALL SELECT 4;

-- Through another WITH query or a subquery, a recursive term may do what it otherwise must not.
WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL (WITH l AS (TABLE r) SELECT max(n) + 1 FROM l HAVING max(n) < 4)) TABLE r;
WITH RECURSIVE r (n) AS (SELECT 1 UNION (WITH l AS (TABLE r) SELECT cid FROM customers WHERE cid - 1 IN (TABLE l))) TABLE r;
WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT coalesce(max(n), 9) FROM (TABLE r) l) TABLE r;
WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT 2 UNION (SELECT n + 2 FROM r WHERE n < 4 UNION ALL SELECT 0)) TABLE r;
WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT max(n) FROM r GROUP BY n) TABLE r LIMIT 3; -- error
WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL (SELECT 2 EXCEPT TABLE r)) TABLE r LIMIT 3; -- error
WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL (TABLE r INTERSECT ALL SELECT 1)) TABLE r LIMIT 3; -- error

SELECT name, x FROM customers c, LATERAL (SELECT c.cid * 2 AS x) s;
SELECT name, id FROM customers c CROSS JOIN LATERAL (SELECT id FROM orders o WHERE o.cid = c.cid) o;
SELECT name, id, one FROM customers c LEFT JOIN LATERAL (SELECT id, 1 AS one, c.cid FROM orders o WHERE o.cid = c.cid) o ON id > 5;
SELECT name, id FROM customers c JOIN LATERAL (SELECT id FROM orders o WHERE o.cid = c.cid ORDER BY amount DESC, id LIMIT 2) o ON true;
SELECT name, id FROM customers c LEFT JOIN LATERAL (SELECT id FROM orders o WHERE o.cid <= c.cid ORDER BY id LIMIT c.cid OFFSET 1) o ON true;
SELECT name, n, total FROM customers c, LATERAL (SELECT count(*) n, sum(amount) total FROM orders o WHERE o.cid = c.cid) s;
SELECT name, item, n FROM customers c, LATERAL (SELECT item, count(DISTINCT day) n FROM orders o WHERE o.cid = c.cid GROUP BY ROLLUP (item)) s;
SELECT name, x FROM customers c, LATERAL (SELECT id x FROM orders o WHERE o.cid = c.cid UNION SELECT c.cid UNION ALL SELECT 0) s;
SELECT name, a, b FROM customers c, LATERAL (SELECT * FROM (SELECT id a FROM orders WHERE cid = c.cid) p FULL JOIN (VALUES (c.cid), (6)) q (b) ON a = b) s;
SELECT a.cid, b.cid, n FROM customers a, customers b JOIN LATERAL (SELECT count(*) n FROM orders WHERE cid BETWEEN a.cid AND b.cid) s ON n > 12;
SELECT name, x, y FROM customers c, LATERAL (SELECT max(id) x FROM orders WHERE cid = c.cid) p, LATERAL (SELECT min(id) y FROM orders WHERE id > x - c.cid) q;
SELECT name, s.* FROM customers c, LATERAL (WITH mine AS (SELECT id FROM orders WHERE cid = c.cid) SELECT count(*) FROM mine a, mine b WHERE a.id < b.id) s;
SELECT name, n FROM customers c, LATERAL (WITH RECURSIVE r (n) AS (SELECT c.cid UNION ALL SELECT n + c.cid FROM r WHERE n < 6) TABLE r) s;
SELECT * FROM customers c RIGHT JOIN LATERAL (SELECT c.cid) s ON true; -- error
SELECT * FROM customers c, (SELECT c.cid) s; -- error
SELECT name, id FROM customers RIGHT JOIN LATERAL (SELECT 2 AS id) s ON cid = id;

-- Functions that return rows
SELECT * FROM generate_series(1, 10, 4), generate_series(3::bigint, 1, -1) b, generate_series(0.5, 1.6, 0.25) c (x);
SELECT * FROM generate_series(1, 3, 0); -- error
SELECT * FROM generate_series(9223372036854775805, 9223372036854775807) WITH ORDINALITY;
SELECT name, g FROM customers, generate_series(2, cid) g;
SELECT name, g.* FROM customers LEFT JOIN generate_series(4, cid) WITH ORDINALITY g (x, n) ON true;
SELECT * FROM generate_series(timestamp '2024-01-31', '2024-05-01', '1 month') d, upper('x') u;
SELECT * FROM unnest(ARRAY[1, 2, NULL], ARRAY['a']) WITH ORDINALITY u (a, b);
SELECT * FROM ROWS FROM (generate_series(1, 2), generate_series(1, (SELECT min(cid) + 2 FROM customers)), abs(-1));
SELECT name, generate_series(1, cid) * 2, generate_series(1, 2) FROM customers;
SELECT generate_series(1, generate_series(1, 3)), generate_series(7, 8);
SELECT cid, generate_series(1, count(*)) FROM customers GROUP BY cid ORDER BY 2, 1 LIMIT 7;
SELECT generate_series(1, 2) k, count(*) FROM customers GROUP BY 1;
SELECT 1 WHERE generate_series(1, 2) > 1; -- error

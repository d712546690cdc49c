VALUES (1, 'a'), (2.5, NULL), (NULL, 'c');
VALUES (3), (1), (2) ORDER BY column1 DESC LIMIT 2;
VALUES (NULL), (NULL);
SELECT * FROM (VALUES (1, date '2020-01-01'), (3000000000, timestamp '2020-01-01 01:00')) v (n);
SELECT y FROM (VALUES (1, 2), (3, 4), (5, 6), (7, 8)) v (x, y) WHERE x > 1;
SELECT * FROM (SELECT id, amount * 2 AS twice FROM orders) o WHERE twice > 20 AND id < 12;
SELECT * FROM (SELECT id, id FROM orders) o (a, b) WHERE a = b;
SELECT * FROM (SELECT id FROM orders ORDER BY amount, id LIMIT 6) o WHERE id > 8;
SELECT * FROM (SELECT id FROM orders ORDER BY id DESC LIMIT 9 OFFSET 2) o ORDER BY id LIMIT 4 OFFSET 1;
SELECT * FROM (SELECT * FROM (SELECT id FROM orders LIMIT 12 OFFSET 1) a OFFSET 3) b LIMIT 20 OFFSET 2;
SELECT count(*), sum(id) FROM (SELECT id FROM orders WHERE cid = 1 OFFSET 3) o;
SELECT count(*) FROM (SELECT DISTINCT cid, item FROM orders) o;
SELECT count(*) FROM (SELECT 1 FROM orders ORDER BY item) o;
SELECT * FROM (SELECT count(*) AS n FROM orders) o WHERE n < 0;
SELECT name, total FROM customers JOIN (SELECT cid, sum(amount) AS total FROM orders GROUP BY cid) o USING (cid);
SELECT * FROM (SELECT id, cid FROM orders LIMIT 7) o FULL JOIN (SELECT cid FROM customers OFFSET 2) c USING (cid);
SELECT * FROM (SELECT id, cid FROM orders OFFSET 9) o LEFT JOIN (SELECT 1 AS cid) c USING (cid) ORDER BY id;
SELECT x FROM (SELECT 'a' AS x, 1 / (id - id) AS unused FROM orders) o;
SELECT FROM customers;
SELECT;
TABLE truths;
VALUES (1), (1, 2); -- error
VALUES (1), (true); -- error
SELECT * FROM (SELECT 1) o (a, b); -- error
SELECT a FROM (SELECT 1 AS a, 2 AS a) o; -- error
SELECT x + 1 FROM (SELECT '1' AS x) o; -- error

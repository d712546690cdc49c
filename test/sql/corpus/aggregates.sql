SELECT count(*), count(cid), count(item), count(NULL), count(1), sum(amount), avg(amount), min(day), max(item) FROM orders;
SELECT count(*), count(cid), sum(cid), avg(cid), min(note), bool_and(cid > 0) FROM nobody;
SELECT cid, count(*) FROM nobody GROUP BY cid;
SELECT count(*) FROM nobody GROUP BY 1 + 1;
SELECT max(amount), sum(amount), min(item) FROM orders WHERE id = 5;
SELECT count(*), sum(1), max('a');
SELECT cid, count(*), sum(amount), avg(amount), min(item), max(day) FROM orders GROUP BY cid;
SELECT cid, item, count(*), sum(id) FROM orders GROUP BY cid, item;
SELECT id, max(item), min(amount), count(day) FROM orders GROUP BY id;
SELECT id % 3 + 1, sum(id) * 2 + count(*) FROM orders GROUP BY id % 3;
SELECT upper(item) AS u, count(*) FROM orders GROUP BY u ORDER BY 2 DESC, u;
SELECT id / 5 AS id, count(*) FROM orders GROUP BY id;
SELECT cid FROM orders GROUP BY cid, cid, orders.cid;
SELECT cid FROM orders GROUP BY cid HAVING count(*) > 1 AND cid < 3;
SELECT item FROM orders GROUP BY item ORDER BY sum(amount) DESC, item LIMIT 3;
SELECT count(*) FROM orders HAVING false;
SELECT 1 FROM orders HAVING true;
SELECT 1 FROM nobody HAVING count(*) = 0;
SELECT 1 FROM (SELECT count(*) FROM orders) o;
SELECT p, bool_and(q), bool_or(q), every(q), count(q) FROM truths GROUP BY p;
SELECT count(DISTINCT amount), sum(DISTINCT amount), avg(DISTINCT amount), count(*), sum(id), max(DISTINCT item) FROM orders;
SELECT cid, count(DISTINCT item), count(item), avg(amount) FROM orders GROUP BY cid;
SELECT count(DISTINCT cid), count(*), sum(cid) FROM nobody;
SELECT count(DISTINCT r), avg(DISTINCT r), sum(DISTINCT r) FROM floats WHERE id < 4;
SELECT cid, count(*) FILTER (WHERE amount > 9), sum(amount) FILTER (WHERE item = 'pen'), min(item) FILTER (WHERE false) FROM orders GROUP BY cid;
SELECT count(DISTINCT cid) FILTER (WHERE id > 9), sum(100 / (id - 4)) FILTER (WHERE id <> 4) FROM orders;
SELECT n, count(*) FROM (SELECT count(*) AS n FROM orders GROUP BY item) o GROUP BY n;
SELECT city, count(id), sum(amount) FROM customers LEFT JOIN orders USING (cid) GROUP BY city ORDER BY city;
SELECT DISTINCT item FROM orders;
SELECT DISTINCT cid, item, amount > 9 FROM orders;
SELECT DISTINCT * FROM words;
SELECT DISTINCT 1, NULL FROM orders;
SELECT DISTINCT count(*) FROM orders GROUP BY cid;
SELECT DISTINCT cid + 1 FROM orders ORDER BY cid + 1 DESC LIMIT 3;
SELECT id, count(*) FROM orders; -- error
SELECT id FROM orders GROUP BY cid; -- error
SELECT cid FROM orders GROUP BY cid HAVING id > 1; -- error
SELECT cid FROM orders GROUP BY cid ORDER BY id; -- error
SELECT sum(count(*)) FROM orders; -- error
SELECT id FROM orders WHERE count(*) > 1; -- error
SELECT count(*) FROM orders GROUP BY 1; -- error
SELECT cid FROM orders GROUP BY 2; -- error
SELECT sum(item) FROM orders; -- error
SELECT max(p) FROM truths; -- error
SELECT sum(NULL); -- error
SELECT sum(*) FROM orders; -- error
SELECT count() FROM orders; -- error
SELECT abs(DISTINCT id) FROM orders; -- error
SELECT now() FILTER (WHERE true); -- error
SELECT random(*); -- error
SELECT DISTINCT cid FROM orders ORDER BY id; -- error

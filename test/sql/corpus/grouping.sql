SELECT cid, item, count(*), sum(amount), grouping(cid, item) FROM orders GROUP BY ROLLUP (cid, item);
SELECT city, vip, count(DISTINCT cid) FROM customers GROUP BY CUBE (city, vip) HAVING grouping(vip) = 1 OR vip;
SELECT cid, item, day, max(id) FROM orders GROUP BY cid, GROUPING SETS ((item, day), (), ROLLUP (item));
SELECT cid, count(*) FROM orders GROUP BY DISTINCT ROLLUP (cid), ROLLUP (cid);
SELECT cid, count(*) FROM nobody GROUP BY GROUPING SETS ((), cid, ());
SELECT * FROM (SELECT cid, count(*) FROM orders GROUP BY ROLLUP (cid)) r WHERE cid IS NULL;
SELECT 1 FROM orders GROUP BY ();
SELECT grouping(id) FROM orders GROUP BY cid; -- error
SELECT count(DISTINCT cid), count(DISTINCT item), sum(DISTINCT amount) FILTER (WHERE id > 3), count(*), count(DISTINCT (cid, item)) FROM orders;
SELECT count(DISTINCT cid), count(DISTINCT note), count(*) FROM nobody;
SELECT cid, string_agg(item, ',' ORDER BY amount DESC, id), array_agg(id ORDER BY day NULLS FIRST, id) FILTER (WHERE id > 2), array_agg(DISTINCT item), string_agg(DISTINCT item, '' ORDER BY item DESC) FROM orders GROUP BY cid;
SELECT array_agg(DISTINCT item) FILTER (WHERE id > 16), sum(1 / (id - 1)) FILTER (WHERE id > 1), count(DISTINCT 1 / (id - 1)) FILTER (WHERE id > 1) FROM orders;
SELECT string_agg(item, '') FROM (SELECT item FROM orders ORDER BY id DESC) o;
SELECT string_agg(DISTINCT item, '' ORDER BY id) FROM orders; -- error
SELECT sum(max(id)) FROM orders; -- error
SELECT cid, percentile_cont(0.3) WITHIN GROUP (ORDER BY amount), percentile_disc(0.5) WITHIN GROUP (ORDER BY item DESC), mode() WITHIN GROUP (ORDER BY item) FROM orders GROUP BY cid;
SELECT percentile_cont(ARRAY[0, 0.25, 1]) WITHIN GROUP (ORDER BY id) FILTER (WHERE cid = 1), percentile_disc(0) WITHIN GROUP (ORDER BY day), percentile_cont(NULL::float) WITHIN GROUP (ORDER BY id) FROM orders;
SELECT percentile_disc(1.5) WITHIN GROUP (ORDER BY id) FROM orders; -- error
SELECT percentile_disc(weight) WITHIN GROUP (ORDER BY id) FROM orders; -- error
SELECT rank(2, 'j') WITHIN GROUP (ORDER BY cid DESC, item), dense_rank(10) WITHIN GROUP (ORDER BY amount), percent_rank(3) WITHIN GROUP (ORDER BY cid), cume_dist(NULL) WITHIN GROUP (ORDER BY cid) FROM orders;
SELECT DISTINCT ON (cid) cid, id FROM orders ORDER BY cid DESC, amount, id;
SELECT DISTINCT ON (item, cid % 2) id FROM orders ORDER BY cid % 2, item, id DESC LIMIT 6;
SELECT DISTINCT ON (cid) id FROM orders ORDER BY id; -- error
SELECT id, cid FROM orders ORDER BY cid FETCH FIRST 2 ROWS WITH TIES; -- ties
SELECT cid FROM orders ORDER BY cid DESC OFFSET 2 FETCH FIRST 3 ROWS WITH TIES;
SELECT id FROM orders ORDER BY id USING >;
SELECT 'all' AS label, 1 AS one, count(*) + 1 FROM orders GROUP BY ROLLUP (label, one);
SELECT percentile_cont(ARRAY[0.5, 0.1]) WITHIN GROUP (ORDER BY weight) FILTER (WHERE id > 9) FROM orders GROUP BY cid = 9;
SELECT percentile_cont(avg(weight)) WITHIN GROUP (ORDER BY weight) FROM orders; -- error
SELECT (SELECT rank(c.cid) WITHIN GROUP (ORDER BY o.id) FROM customers c) FROM orders o; -- error
SELECT (SELECT sum(max(o.id)) FROM customers) FROM orders o; -- error

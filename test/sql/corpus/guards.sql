-- What a CASE, an OR or a FILTER keeps a row from must not fail for that row, though it becomes a join.
SELECT id, CASE WHEN cid <> 1 THEN 4 / (cid - 1) IN (SELECT cid FROM customers) END FROM orders;
SELECT id, CASE WHEN cid <> 1 THEN EXISTS (SELECT FROM customers c WHERE c.cid = 4 / (o.cid - 1)) END FROM orders o;
SELECT id FROM orders WHERE cid = 1 OR 4 / (cid - 1) NOT IN (SELECT cid FROM customers WHERE vip);
SELECT sum((SELECT max(c.cid / (o.cid - 1)) FROM customers c)) FILTER (WHERE cid <> 1) FROM orders o;
SELECT CASE WHEN EXISTS (SELECT FROM ints WHERE i = 0) THEN 0 ELSE (SELECT sum(1 / i) FROM ints) END;
SELECT id, coalesce(cid, (SELECT max(cid + 1) FROM customers)), coalesce(id, (SELECT 1 / i FROM ints)) FROM orders;
SELECT id FROM orders WHERE $1 = 0 OR cid IN (SELECT cid / $1 FROM customers); -- ["0"]
SELECT id, v.* FROM orders o, LATERAL (VALUES (CASE WHEN cid <> 1 THEN 4 / (cid - 1) IN (SELECT cid FROM customers) END,
  CASE WHEN cid <> 1 THEN (SELECT max(c.cid / (o.cid - 1)) FROM customers c) END)) v;
SELECT coalesce(cid, (SELECT sum(1 / i) FROM ints)) FROM orders; -- error
SELECT id FROM (VALUES (1, '1'), (2, '{'), (3, '2')) v (id, t) WHERE id % 2 = 1 AND t::jsonb = '1';

-- A subquery sees only the rows of its bindings, and runs only for the rows that LIMIT keeps.
SELECT (SELECT count(*) FROM customers c WHERE c.cid = o.cid AND 10 / (c.cid - 1) > 0) FROM orders o WHERE cid > 1;
SELECT id, (SELECT name FROM customers c WHERE c.cid = o.cid) FROM orders o ORDER BY day DESC, id LIMIT 5;
SELECT item, (SELECT count(*) FROM words WHERE t < item) FROM orders GROUP BY 1 ORDER BY count(*), 1 LIMIT 3 OFFSET 1;

-- MATERIALIZED and OFFSET 0 are fences.
WITH m AS MATERIALIZED (SELECT o.* FROM orders o JOIN customers USING (cid) WHERE NOT vip)
SELECT id FROM m WHERE 4 / (cid - 1) > 0;
SELECT id FROM (SELECT o.* FROM orders o JOIN customers USING (cid) WHERE NOT vip OFFSET 0) m WHERE 4 / (cid - 1) > 0;
SELECT id, ARRAY(SELECT name FROM customers c WHERE c.cid <= o.cid ORDER BY name DESC OFFSET 0) FROM orders o;

-- random() is new for each subquery that is written, and for each outer row of a correlated one.
SELECT (SELECT random()) = (SELECT random());
SELECT count(DISTINCT (SELECT max(random()) FROM customers c WHERE c.cid = o.cid)), count(DISTINCT r)
FROM orders o, LATERAL (SELECT random() AS r FROM customers c WHERE c.cid = o.cid LIMIT 1) x;
SELECT count(*) FROM orders o JOIN customers c ON random() < 2 AND o.cid = c.cid;

-- Equal values that look different are different bindings.
SELECT x, y, z, (SELECT max(concat(x, y, z, cid)) FROM customers)
FROM (VALUES (1.0, 0::float8, interval '1 day'), (1.00, 0, '1 day'), (1.0, '-0', '1 day'), (1.0, 0, '24:00')) v (x, y, z);

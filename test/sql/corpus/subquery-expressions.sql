-- Scalar subqueries
SELECT (SELECT 1), (SELECT max(id) FROM orders), (SELECT cid FROM nobody), (SELECT name FROM customers WHERE cid = 1);
SELECT (SELECT name FROM customers); -- error
SELECT (SELECT cid, name FROM customers); -- error
SELECT id, (SELECT name FROM customers c WHERE c.cid = o.cid) FROM orders o WHERE cid <> 2;
SELECT id, (SELECT name FROM customers c WHERE c.cid = o.cid) FROM orders o; -- error
SELECT id, CASE WHEN cid <> 2 THEN (SELECT name FROM customers c WHERE c.cid = o.cid) END FROM orders o;
SELECT name, (SELECT count(*) FROM orders o WHERE o.cid = c.cid), (SELECT sum(amount) / count(*) FROM orders o WHERE o.cid < c.cid) FROM customers c;
SELECT name, (SELECT count(*) FROM orders o WHERE o.cid IS NOT DISTINCT FROM c.cid HAVING count(*) < 3) FROM customers c;
SELECT name, (SELECT item FROM orders o WHERE o.cid = c.cid ORDER BY amount, id LIMIT 1 OFFSET 1) FROM customers c;
SELECT id FROM orders o WHERE amount > (SELECT avg(amount) FROM orders i WHERE i.item = o.item);
SELECT id, CASE WHEN i <> 0 THEN (SELECT max(100 / i + cid) FROM customers) END, i = 0 OR (SELECT min(cid / i) FROM customers) = 0 FROM ints WHERE id <> 5;
SELECT CASE WHEN (SELECT count(*) FROM nobody) > 0 THEN (SELECT 100 / count(*) FROM nobody) ELSE -1 END;
SELECT name, (SELECT (SELECT count(*) FROM orders i WHERE i.item = o.item AND i.cid <> c.cid) FROM orders o WHERE o.id = c.cid) FROM customers c;
-- Equal values that look different are different bindings.
SELECT x, (SELECT max(x::text || cid) FROM customers) FROM (VALUES (1.0), (1.00), (1.0), (NULL)) v (x);
SELECT x, (SELECT max(x::text || cid) FROM customers) FROM (VALUES (interval '1 day'), ('24 hours')) v (x);
SELECT id, (SELECT min(d::text || name) FROM customers) FROM floats;

-- With groups
SELECT cid, (SELECT min(name) FROM customers c WHERE c.cid = o.cid), count(*) FROM orders o GROUP BY cid HAVING count(*) >= (SELECT min(cid) FROM customers);
SELECT (SELECT min(name) FROM customers c WHERE c.cid = o.id) FROM orders o GROUP BY cid; -- error
SELECT (SELECT min(city) FROM customers c WHERE c.cid = o.cid), sum((SELECT count(*) FROM customers c WHERE c.cid = o.cid)) FROM orders o GROUP BY 1;
SELECT cid, (SELECT count(*) FROM customers c WHERE c.cid < max(o.id)), (SELECT min(o.id)) FROM orders o GROUP BY cid;
SELECT id FROM orders o WHERE id = (SELECT max(o.id)); -- error

-- EXISTS, IN, ANY and ALL
SELECT name FROM customers c WHERE EXISTS (SELECT 1 / (id - id) FROM orders o WHERE o.cid = c.cid AND amount > 20);
SELECT name FROM customers c WHERE NOT EXISTS (SELECT FROM orders o WHERE o.cid = c.cid AND o.id > c.cid * 10);
SELECT id FROM orders a WHERE EXISTS (SELECT FROM orders b WHERE b.cid = a.cid AND b.amount > a.amount * 3);
SELECT name, EXISTS (SELECT FROM orders o WHERE o.cid = c.cid), EXISTS (SELECT FROM nobody), EXISTS (SELECT max(cid) FROM nobody WHERE cid = c.cid) FROM customers c;
SELECT name FROM customers c WHERE vip OR EXISTS (SELECT FROM orders o WHERE o.cid = c.cid GROUP BY item HAVING count(*) > 1);
SELECT id FROM orders WHERE cid IN (SELECT cid FROM customers WHERE vip);
SELECT id FROM orders WHERE cid NOT IN (SELECT cid FROM customers WHERE vip);
SELECT id FROM orders WHERE cid NOT IN (SELECT cid FROM customers);
SELECT id, cid IN (SELECT cid FROM customers), cid NOT IN (SELECT cid FROM customers WHERE vip), cid IN (SELECT cid FROM nobody) FROM orders;
SELECT name, 10 IN (SELECT amount FROM orders o WHERE o.cid = c.cid), 'pen' <> ALL (SELECT item FROM orders o WHERE o.cid = c.cid) FROM customers c;
SELECT id, cid > ANY (SELECT cid FROM customers), cid <= ALL (SELECT cid FROM customers WHERE vip), cid = ALL (SELECT cid FROM customers WHERE city = 'Lima'), cid < ALL (SELECT cid FROM nobody) FROM orders;
SELECT id, item LIKE ANY (SELECT v FROM words), item NOT LIKE ALL (SELECT '%n%' UNION SELECT 'l%') FROM orders;
SELECT id, (cid, item) IN (SELECT cid, item FROM orders WHERE id BETWEEN 3 AND 6), (cid, id) < ALL (SELECT cid, 9 FROM customers WHERE vip) FROM orders;
SELECT id FROM orders WHERE (cid, item) NOT IN (SELECT cid, item FROM orders WHERE id < 5);
SELECT 1 IN (SELECT cid, name FROM customers); -- error
SELECT name, ARRAY(SELECT item FROM orders o WHERE o.cid = c.cid ORDER BY id DESC) FROM customers c;

-- In other clauses
SELECT id, name FROM orders o LEFT JOIN customers c ON c.cid = o.cid AND c.cid IN (SELECT id FROM words WHERE t > 'a') AND EXISTS (SELECT FROM ints WHERE s = o.id);
SELECT id, name FROM orders o RIGHT JOIN customers c ON o.id = (SELECT min(id) FROM orders i WHERE i.cid = c.cid AND i.item = o.item);
SELECT id FROM orders o ORDER BY (SELECT count(*) FROM orders i WHERE i.item = o.item), id LIMIT (SELECT max(cid) FROM customers) OFFSET (SELECT 1);
SELECT id FROM orders LIMIT (SELECT -min(cid) FROM customers); -- error
VALUES (1, 'a'), ((SELECT max(id) FROM orders), 'b'), (3, NULL);

-- Rows
SELECT id, (cid, id) < (2, 10), (cid, item) >= (1, 'pen'), (cid, item) = (1, 'pen'), (cid, item) <> (1, 'pen'), (cid, item) IS NULL, (cid, item) IS NOT NULL FROM orders;
SELECT id FROM orders WHERE (cid, item) IN ((1, 'pen'), (2, 'ink')) OR (cid, item) IS NOT DISTINCT FROM (NULL, NULL) OR (id, cid) = (SELECT 6, 3);
SELECT (1, 2) = (1, 2, 3); -- error
SELECT id, greatest(cid, amount, 2), least(cid, id, NULL), greatest(item) FROM orders;

SELECT * FROM orders o JOIN customers c ON o.cid = c.cid;
SELECT id, name FROM orders o LEFT JOIN customers c ON o.cid = c.cid;
SELECT id, name FROM orders o RIGHT JOIN customers c ON o.cid = c.cid;
SELECT id, name FROM orders o FULL JOIN customers c ON o.cid = c.cid;
SELECT id, name FROM customers c FULL JOIN orders o ON o.cid = c.cid AND amount > 20;
SELECT id, name FROM customers c LEFT JOIN orders o ON o.cid = c.cid AND vip AND amount < 5;
SELECT id, name FROM customers c LEFT JOIN orders o ON o.cid = c.cid AND id < c.cid + 3;
SELECT name FROM customers c LEFT JOIN orders o ON o.cid = c.cid WHERE id IS NULL;
SELECT id, name FROM customers c LEFT JOIN orders o ON o.cid = c.cid WHERE amount > 20 AND city = 'Oslo';
SELECT id, name FROM customers c FULL JOIN orders o ON o.cid = c.cid WHERE vip IS NOT TRUE AND coalesce(id, 0) < 9;
SELECT * FROM orders JOIN customers USING (cid);
SELECT cid, o.cid, c.cid, id FROM orders o FULL JOIN customers c USING (cid);
SELECT cid, id FROM orders RIGHT JOIN customers USING (cid) WHERE cid > 2;
SELECT cid, count(*) FROM orders FULL JOIN customers USING (cid) GROUP BY cid;
SELECT * FROM orders NATURAL LEFT JOIN customers;
SELECT * FROM truths NATURAL JOIN (VALUES (1), (2)) v;
SELECT * FROM (SELECT b FROM ints) x FULL JOIN (SELECT m AS b FROM decimals) y USING (b);
SELECT j.k, j.name FROM (orders JOIN customers USING (cid)) j (k) WHERE j.id < 4;
SELECT a.name, b.name FROM customers a CROSS JOIN customers b WHERE a.vip;
SELECT a.name, b.name FROM customers a JOIN customers b ON a.cid < b.cid;
SELECT a.name, b.name FROM customers a LEFT JOIN customers b ON a.cid > b.cid + 2 OR a.name = b.city;
SELECT a.name, b.name FROM customers a JOIN customers b ON a.cid IS NOT DISTINCT FROM b.cid;
SELECT a.id, b.id FROM orders a JOIN orders b ON a.cid = b.cid AND a.item = b.item AND a.id <> b.id;
SELECT a.id, b.id FROM orders a FULL JOIN orders b ON a.cid = b.cid AND a.id = b.id + 2;
SELECT a.id, b.id FROM orders a LEFT JOIN orders b ON a.cid = b.cid AND a.amount > b.amount + 25;
SELECT count(*), sum(a.amount * b.amount) FROM orders a JOIN orders b USING (cid);
SELECT id, name FROM orders, customers WHERE id = customers.cid * 2 + 1;
SELECT o.id, c.name, i.b FROM ints i, orders o, customers c WHERE o.cid = c.cid AND i.id = o.id;
SELECT o.id, name, t FROM orders o LEFT JOIN (customers c JOIN words w ON w.id = c.cid) ON o.cid = c.cid AND o.id < 9;
SELECT o.id, name, t FROM orders o FULL JOIN customers c USING (cid) FULL JOIN words w ON w.id = cid;
SELECT id, one FROM orders LEFT JOIN (SELECT cid, 1 AS one FROM customers) c USING (cid) WHERE one IS NULL;
SELECT id, name FROM orders JOIN customers USING (cid) ORDER BY name DESC, amount, id;
SELECT * FROM customers JOIN nobody USING (cid);
SELECT * FROM customers LEFT JOIN nobody USING (cid);
SELECT * FROM nobody LEFT JOIN customers USING (cid);
SELECT * FROM nobody FULL JOIN customers USING (cid);
SELECT * FROM customers FULL JOIN nobody USING (cid);
SELECT * FROM nobody a FULL JOIN nobody b USING (cid);
SELECT count(*) FROM customers, nobody;
SELECT name, p FROM customers FULL JOIN truths ON false;
SELECT name, p FROM customers LEFT JOIN truths ON NULL;
SELECT count(*) FROM customers FULL JOIN truths ON true;
SELECT cid FROM orders, customers; -- error
SELECT * FROM orders JOIN customers USING (id); -- error
SELECT * FROM orders JOIN customers USING (cid, cid); -- error
SELECT * FROM orders, orders; -- error
SELECT * FROM orders o JOIN customers c ON o.cid; -- error
SELECT * FROM orders o JOIN customers c ON count(*) > 0; -- error
SELECT * FROM orders o, customers c JOIN words w ON w.id = o.id; -- error
SELECT * FROM orders o JOIN customers c ON 1 / (o.cid - c.cid) = 1; -- error
SELECT x FROM (VALUES (1)) a (x) JOIN (VALUES (1.0)) b (x) USING (x);

-- A row that an outer join did not find is NULL. One of NULLs is counted.
SELECT count(o), count(o.*), count(t), count(DISTINCT t.*), count(*) FILTER (WHERE t IS NULL),
  count(*) FILTER (WHERE t IS NOT NULL)
FROM orders o LEFT JOIN truths t ON o.id < 3;

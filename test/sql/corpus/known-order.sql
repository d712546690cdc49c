-- The tables ascend in `id`, and parcels in `code` too.
SELECT * FROM orders WHERE id > 3 ORDER BY id, item DESC LIMIT 9 OFFSET 2;
SELECT * FROM orders WHERE id < 15 ORDER BY id DESC;
SELECT item FROM (SELECT *, rank() OVER (ORDER BY item) FROM orders) o ORDER BY item, id;
SELECT id, count(*), count(grams), sum(fee), avg(grams), min(code), sum(grams::float8) FROM parcels GROUP BY id ORDER BY id;
SELECT code, count(DISTINCT grams), max(fee) FROM parcels WHERE grams <> 1 GROUP BY code;
SELECT DISTINCT fee, id FROM parcels;
SELECT id, sum(1e308::float8) FROM parcels GROUP BY id; -- error
SELECT o.id, item, code, grams FROM orders o JOIN parcels p USING (id);
SELECT o.id, item, grams FROM orders o LEFT JOIN parcels p ON p.id = o.id AND grams > cid;
SELECT a.grams, b.grams FROM parcels a LEFT JOIN parcels b ON a.code = b.code AND a.grams < b.grams;
SELECT a.code, b.fee FROM parcels a JOIN parcels b USING (id, grams);
SELECT id FROM orders o WHERE EXISTS (SELECT FROM parcels WHERE id = o.id) ORDER BY id;
SELECT * FROM parcels a WHERE NOT EXISTS (SELECT FROM parcels b WHERE b.id = a.id AND b.grams > a.grams);
SELECT id, EXISTS (SELECT FROM parcels WHERE id = o.id AND grams > amount), (SELECT sum(fee) FROM parcels WHERE id = o.id) FROM orders o;
SELECT o.id, day, sum(grams) FROM orders o LEFT JOIN parcels p USING (id) GROUP BY o.id, day ORDER BY o.id;
SELECT name, code FROM parcels JOIN orders USING (id) JOIN customers USING (cid) WHERE name = 'Cy';
SELECT id, note FROM orders LEFT JOIN nobody n ON n.cid = id;
SELECT 1 FROM orders o JOIN parcels p ON p.id = o.id AND cid / grams > 0; -- error

SELECT * FROM orders ORDER BY amount, id;
SELECT id FROM orders ORDER BY amount DESC, id DESC;
SELECT id FROM orders ORDER BY cid NULLS FIRST, item DESC NULLS LAST, day, id;
SELECT id, cid FROM orders ORDER BY cid; -- ties
SELECT id FROM orders ORDER BY 1 + 1; -- ties
SELECT cid FROM orders ORDER BY cid, cid DESC;
SELECT -id AS id FROM orders ORDER BY id;
SELECT -id AS id FROM orders ORDER BY id + 0;
SELECT item, id, id FROM orders ORDER BY 1, id;
SELECT id FROM orders ORDER BY length(item) * weight, id;
SELECT * FROM nobody ORDER BY note;
SELECT * FROM nobody ORDER BY note LIMIT 1;
SELECT * FROM orders ORDER BY amount DESC, id LIMIT 1;
SELECT * FROM orders ORDER BY item, id LIMIT 9 OFFSET 4;
SELECT t FROM words, truths ORDER BY t DESC LIMIT 12;
SELECT id FROM orders ORDER BY id DESC LIMIT 100;
SELECT id FROM orders ORDER BY id DESC LIMIT 100000 OFFSET 15;
SELECT id FROM orders ORDER BY id LIMIT 0;
SELECT id FROM orders ORDER BY id OFFSET 18;
SELECT id FROM orders ORDER BY id LIMIT ALL OFFSET NULL;
SELECT id FROM orders ORDER BY id OFFSET 2 ROWS FETCH FIRST ROW ONLY;
SELECT id FROM orders ORDER BY id LIMIT 1.5 OFFSET '1';
SELECT id FROM orders ORDER BY id LIMIT 9223372036854775807;
SELECT id FROM orders ORDER BY id OFFSET 9223372036854775807;
-- Without ORDER BY, both systems read one table in the order of its inserts.
SELECT id FROM orders LIMIT 5 OFFSET 3;
SELECT id + 1 FROM orders WHERE cid = 1 LIMIT 4 OFFSET 2;
-- A row that is never reached raises no error, however rows are cut into batches.
SELECT 10 / (id - 4) FROM orders LIMIT 2;
SELECT 10 / (id - 4) FROM orders LIMIT 3;
SELECT id FROM orders WHERE 10 / (id - 4) < 0 LIMIT 3;
SELECT sum(x) FROM (SELECT 10 / (id - 4) AS x FROM orders LIMIT 3) o;
SELECT DISTINCT 10 / (id - 4) FROM orders LIMIT 0;
SELECT * FROM customers FULL JOIN (SELECT DISTINCT 10 / (id - 4) AS cid FROM orders LIMIT 0) o USING (cid);
SELECT 10 / (id - 4) FROM orders LIMIT 4; -- error
SELECT 10 / (id - 4) FROM orders ORDER BY 1 LIMIT 1; -- error
SELECT id FROM orders LIMIT -1; -- error
SELECT id FROM orders OFFSET -1; -- error
SELECT id FROM orders LIMIT true; -- error
SELECT id FROM orders LIMIT id; -- error
SELECT id FROM orders ORDER BY 0; -- error
SELECT id FROM orders ORDER BY 'id'; -- error
SELECT id AS x, cid AS x FROM orders ORDER BY x; -- error

-- A row as a key.
SELECT -id AS cid FROM orders ORDER BY (cid, (1, item), id) DESC NULLS LAST;
SELECT DISTINCT ON ((cid, item)) id, count(*) OVER (PARTITION BY (cid, day)) FROM orders ORDER BY (cid, item), id;
SELECT array_agg(id ORDER BY (item, id) DESC) FROM orders;

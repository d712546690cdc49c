SELECT p, q, p AND q, p OR q, NOT p, p = q, p < q, p AND NOT q OR q FROM truths;
SELECT p, p IS TRUE, p IS NOT TRUE, p IS FALSE, p IS NOT FALSE, p IS UNKNOWN, p IS NOT UNKNOWN, p ISNULL FROM truths;
SELECT p, q, p IS DISTINCT FROM q, p IS NOT DISTINCT FROM q, p IS DISTINCT FROM NULL FROM truths;
SELECT * FROM truths WHERE NOT (p AND q);
SELECT * FROM truths WHERE NULL;
SELECT * FROM truths WHERE 'yes' ORDER BY p, q DESC;
SELECT NULL, NULL IS NULL, NULL = NULL, NULL AND false, NULL OR true, 1 + NULL, NULL IS DISTINCT FROM NULL;
SELECT id, CASE WHEN amount > 20 THEN 'big' WHEN amount > 5 THEN item END, CASE cid WHEN 1 THEN 1 WHEN 2 THEN 2.5 ELSE weight END FROM orders;
SELECT id, CASE WHEN i = 0 THEN 0 ELSE 100 / i END, i <> 0 AND 100 / i > 1, i = 0 OR 100 / i > 1 FROM ints;
SELECT id, coalesce(amount, cid, 0), coalesce(item, 'none'), coalesce(id, 1 / (id - id)), coalesce(NULL, NULL) FROM orders;
SELECT id, nullif(cid, 1), nullif(amount, 10), nullif(item, 'pen'), nullif(cid, 2.0), nullif(id, 3::bigint), nullif(1, weight) FROM orders;
SELECT id, nullif(v, 'a'), nullif(v, t), nullif('a', v), nullif(NULL, id) FROM words;
SELECT id, cid IN (1, 3), cid NOT IN (1, 3), cid IN (1, NULL), cid NOT IN (1, NULL), cid IN (id, 2.0, '3') FROM orders;
SELECT id, amount IN (1, 2, 3, 4, 5, 6, 7, 8, 10, 25.5), cid NOT IN (2, 3, 4, 5, 6, 7, 8, 10, 11, NULL) FROM orders;
SELECT id, id BETWEEN 3 AND 6, id NOT BETWEEN cid AND 6, id BETWEEN SYMMETRIC 6 AND cid, id BETWEEN 6 AND 3 FROM orders;
SELECT id, id NOT BETWEEN SYMMETRIC 9 AND cid, day BETWEEN '2024-01-02' AND '2024-02-03' FROM orders;
SELECT CASE WHEN p THEN 1 ELSE 'x' END FROM truths; -- error
SELECT CASE WHEN p THEN 1 ELSE q END FROM truths; -- error
SELECT coalesce(id, item) FROM orders; -- error
SELECT * FROM orders WHERE id; -- error
SELECT id AND true FROM orders; -- error
SELECT id IN (1, item) FROM orders; -- error
SELECT id = item FROM orders; -- error

-- Ranking.
SELECT id, row_number() OVER (PARTITION BY cid ORDER BY amount, id), rank() OVER w, dense_rank() OVER w,
  percent_rank() OVER w, cume_dist() OVER w, ntile(4) OVER (w2 ORDER BY amount, id), ntile(40) OVER (ORDER BY id),
  ntile(cid) OVER (w2 ORDER BY id), ntile(NULL) OVER w, rank() OVER (), cume_dist() OVER (), count(*) OVER ()
  FROM orders WINDOW w2 AS (PARTITION BY cid), w AS (w2 ORDER BY amount);
SELECT id, rank() OVER (ORDER BY d DESC NULLS LAST), dense_rank() OVER (ORDER BY r NULLS FIRST) FROM floats;
SELECT id, dense_rank() OVER (ORDER BY substr(t, 1, 3)), lag(t) OVER (ORDER BY t), max(t) OVER (ORDER BY t DESC) FROM words;
SELECT x, rank() OVER (ORDER BY x), count(*) OVER (PARTITION BY x), count(*) OVER (ORDER BY x RANGE '1 day' PRECEDING)
  FROM (VALUES (interval '1 day'), ('24 hours'), ('1 mon'), ('29 days'), ('-1 hour'), (NULL)) v (x);
SELECT cid, row_number() OVER (), sum(cid) OVER (ORDER BY note) FROM nobody;
SELECT count(*) OVER (), row_number() OVER (), sum(2) OVER (ORDER BY 1);

-- Values of other rows.
SELECT id, lag(item) OVER w, lead(amount, 2) OVER w, lag(id, -3, 0.5) OVER w, lead(item, cid, 'none') OVER w,
  lag(day, NULL, day) OVER w, lag(id, 2147483647, -id) OVER w, lead(ARRAY[id, cid]) OVER w, lag(7) OVER w
  FROM orders WINDOW w AS (ORDER BY id);
SELECT id, first_value(item) OVER w, last_value(amount) OVER w, nth_value(day, 2) OVER w, nth_value(id, cid) OVER w,
  last_value(id) OVER (PARTITION BY cid ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)
  FROM orders WINDOW w AS (PARTITION BY cid ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW);

-- Aggregates and frames.
SELECT id, sum(amount) OVER w, avg(amount) OVER w, count(item) OVER w, min(item) OVER w, bool_or(id > 9) OVER w,
  count(*) FILTER (WHERE id % 2 = 0) OVER w, sum(id) FILTER (WHERE item = 'pen') OVER (PARTITION BY cid), sum(amount) OVER ()
  FROM orders WINDOW w AS (PARTITION BY cid ORDER BY day);
SELECT id, sum(weight) OVER (ORDER BY id), avg(weight) OVER (ORDER BY id ROWS 2 PRECEDING),
  stddev(weight) OVER (ORDER BY id), corr(weight, id) OVER () FROM orders; -- approximate
SELECT id, string_agg(item, ',') OVER (ORDER BY id), string_agg(item, id::text) OVER (ORDER BY id ROWS BETWEEN 9 PRECEDING AND 3 FOLLOWING EXCLUDE CURRENT ROW)
  FROM orders;
SELECT id, sum(n) OVER (ORDER BY id ROWS 1 PRECEDING), sum(m) OVER (ORDER BY id), max(n) OVER (ORDER BY id DESC) FROM decimals;
SELECT id, sum(id) OVER (w GROUPS BETWEEN 1 PRECEDING AND 2 FOLLOWING EXCLUDE TIES), count(*) OVER (w GROUPS BETWEEN 3 FOLLOWING AND 1 FOLLOWING),
  sum(id) OVER (w GROUPS BETWEEN 9223372036854775807 PRECEDING AND 1 PRECEDING), min(id) OVER (w RANGE BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE GROUP)
  FROM orders WINDOW w AS (ORDER BY item);
SELECT id, sum(id) OVER (ORDER BY i RANGE BETWEEN 2147483647 PRECEDING AND 1 FOLLOWING), sum(id) OVER (ORDER BY s DESC RANGE BETWEEN 1 FOLLOWING AND 100000 FOLLOWING),
  sum(id) OVER (ORDER BY b RANGE BETWEEN 2 PRECEDING AND 9223372036854775807 FOLLOWING) FROM ints;
SELECT id, sum(id) OVER (w RANGE BETWEEN 1.5 PRECEDING AND 0.001 FOLLOWING), sum(id) OVER (w RANGE BETWEEN 'inf' PRECEDING AND 'inf' PRECEDING),
  sum(id) OVER (w RANGE BETWEEN 'inf' FOLLOWING AND 'inf' FOLLOWING) FROM decimals WINDOW w AS (ORDER BY n);
SELECT id, sum(id) OVER (ORDER BY r RANGE BETWEEN 1.4 PRECEDING AND 0.1 FOLLOWING), sum(id) OVER (w RANGE BETWEEN 'inf' PRECEDING AND 'inf' PRECEDING),
  sum(id) OVER (w RANGE BETWEEN 1e308 PRECEDING AND 'inf' FOLLOWING) FROM floats WINDOW w AS (ORDER BY d DESC);
SELECT id, sum(id) OVER (ORDER BY day RANGE BETWEEN '1 month' PRECEDING AND '36 hours' FOLLOWING), sum(id) OVER (ORDER BY day DESC RANGE '1 week' PRECEDING),
  sum(id) OVER (ORDER BY time '22:00' + id * interval '20 min' RANGE BETWEEN '1 day 1 hour' PRECEDING AND '3 hours' FOLLOWING) FROM orders;
SELECT id, sum(id) OVER (ORDER BY ts RANGE BETWEEN '0.0001 s' PRECEDING AND '1 s' FOLLOWING), sum(id) OVER (ORDER BY tz RANGE '30 years' PRECEDING)
  FROM times WHERE id NOT IN (6, 7);
SELECT id, sum(id) OVER (ORDER BY id ROWS BETWEEN $1 PRECEDING AND (SELECT 2) FOLLOWING) FROM orders; -- ["3"]
SELECT cid, (SELECT max(s) FROM (SELECT sum(id) OVER (ORDER BY id ROWS c.cid PRECEDING) s FROM orders) o) FROM customers c WHERE cid > 0;

-- Among the other clauses.
SELECT cid, sum(amount), rank() OVER (ORDER BY sum(amount)), sum(count(*)) OVER (ORDER BY cid) FROM orders GROUP BY cid HAVING cid <> 9;
SELECT DISTINCT cid, count(*) OVER (PARTITION BY cid) FROM orders ORDER BY count(*) OVER (PARTITION BY cid), cid LIMIT 4;
SELECT id, lag(total) OVER (ORDER BY id) FROM (SELECT id, sum(id) OVER (ORDER BY id) total FROM orders) o WHERE id > 3;
WITH RECURSIVE r (n, s) AS (SELECT cid, 0::bigint FROM customers UNION ALL SELECT n + 3, sum(n) OVER (ORDER BY n) FROM r WHERE n < 8) SELECT * FROM r;

-- The first rows of each partition.
SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY cid ORDER BY amount DESC, id) n FROM orders) o WHERE n <= 2;
SELECT * FROM (SELECT id, rank() OVER w r, dense_rank() OVER w FROM orders WINDOW w AS (PARTITION BY cid ORDER BY item)) o WHERE r BETWEEN 2 AND 4;
SELECT * FROM (SELECT id, rank() OVER (ORDER BY amount NULLS FIRST) r FROM orders) o WHERE 2 > r;
SELECT * FROM (SELECT cid, row_number() OVER (PARTITION BY cid) n FROM orders) o WHERE n = 2;
SELECT * FROM (SELECT row_number() OVER () n FROM orders) o WHERE n < 4;

SELECT row_number() FROM orders; -- error
SELECT abs(id) OVER () FROM orders; -- error
SELECT absent(id) OVER () FROM orders; -- error
SELECT lag('a') OVER () FROM orders; -- error
SELECT lag(id, 1::bigint) OVER () FROM orders; -- error
SELECT count() OVER () FROM orders; -- error
SELECT count(DISTINCT id) OVER () FROM orders; -- error
SELECT rank() FILTER (WHERE true) OVER () FROM orders; -- error
SELECT sum(rank() OVER ()) OVER () FROM orders; -- error
SELECT sum(rank() OVER ()) FROM orders; -- error
SELECT id FROM orders WHERE rank() OVER () = 1; -- error
SELECT rank() OVER (ORDER BY id) FROM orders GROUP BY cid; -- error
SELECT rank() OVER w FROM orders; -- error
SELECT 1 FROM orders WINDOW w AS (), w AS (); -- error
SELECT rank() OVER (w ORDER BY cid) FROM orders WINDOW w AS (ORDER BY id); -- error
SELECT rank() OVER (w PARTITION BY cid) FROM orders WINDOW w AS (); -- error
SELECT rank() OVER (w) FROM orders WINDOW w AS (ROWS 1 PRECEDING); -- error
SELECT ntile(0) OVER () FROM orders; -- error
SELECT nth_value(id, 0) OVER () FROM orders; -- error
SELECT sum(cid) OVER (ROWS -1 PRECEDING) FROM nobody; -- error
SELECT sum(id) OVER (ROWS NULL PRECEDING) FROM orders; -- error
SELECT sum(id) OVER (ROWS id PRECEDING) FROM orders; -- error
SELECT sum(id) OVER (GROUPS 1 PRECEDING) FROM orders; -- error
SELECT sum(id) OVER (ORDER BY id, cid RANGE 1 PRECEDING) FROM orders; -- error
SELECT sum(id) OVER (ORDER BY item RANGE 1 PRECEDING) FROM orders; -- error
SELECT sum(id) OVER (ORDER BY id RANGE 1.5 PRECEDING) FROM orders; -- error
SELECT sum(id) OVER (ORDER BY weight RANGE 'NaN' PRECEDING) FROM orders; -- error
SELECT sum(id) OVER (ORDER BY day RANGE '-1 month' PRECEDING) FROM orders; -- error
SELECT * FROM (SELECT id, cid, item, count(*) OVER (PARTITION BY cid, item), sum(id) OVER (PARTITION BY cid) FROM orders) o
WHERE cid < 3 AND item > 'ink';

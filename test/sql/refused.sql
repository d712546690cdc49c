-- PostgreSQL answers each of these. Dogear must say that it cannot.
SELECT id FROM orders FOR UPDATE;
SELECT * FROM orders TABLESAMPLE SYSTEM (50);
SELECT * FROM orders o JOIN customers c ON random() < 0.5;
SELECT o FROM orders o;
SELECT B'01';
SELECT current_time;
SELECT date 'today';
SELECT timestamp 'now';
WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n FROM r) CYCLE n SET seen USING path TABLE r;
SELECT txid_current() /* no such function */;
SELECT '{{1},{2}}'::integer[];
SELECT '[0:1]={1,2}'::integer[];
SELECT ARRAY[[1], [2]];
SELECT array_agg(sizes) FROM gadgets WHERE id = 2;
SELECT 'a' LIKE ANY (tags) FROM gadgets WHERE id = 2;
SELECT jsonb_agg(DISTINCT o) FROM orders o;
SELECT jsonb_path_query('[1]', '$[0]');
SELECT gen_random_uuid();

SELECT * FROM decimals;
SELECT 1.0, 1.50, .5, 5., 1e3, 1.5e-3, 1.50e1, -0.0, 0e5, 00012.340;
SELECT id, n + m, n - m, n * m, -n, abs(n) FROM decimals;
SELECT id, n / 3, m / 7, m / 0.003, 1 / nullif(n, 0), n / nullif(m, 0) FROM decimals;
SELECT id, n % 0.7, m % 2, 10 % nullif(n, 0) FROM decimals;
SELECT 1 / 3.0, 10000 / 3.0, 9999 / 9999.0, 1 / 30000.0, 0 / 7.0, 2 / 3.000000000000000000000, 1e20 / 3, 1e-20 / 3;
SELECT id, m * m * m, m * 0.000000001 * 0.000000001, m + 0.000000000000001 FROM decimals;
SELECT id, round(n), trunc(n), floor(n), ceil(n), ceiling(m) FROM decimals;
SELECT id, round(n, 1), round(m, -1), round(m, 5), trunc(n, 2), trunc(m, -3) FROM decimals;
SELECT id, n = m, n < m, n >= 1.50, n = 'NaN', m > 1e30, n > 9007199254740992.5 FROM decimals;
SELECT id, CASE WHEN id % 2 = 0 THEN m ELSE 1.5 END * 1.0, coalesce(m, 0) + 1 FROM decimals WHERE id < 6;
SELECT n FROM decimals ORDER BY n;
SELECT n FROM decimals ORDER BY n DESC LIMIT 5;
SELECT sum(n), avg(n), min(n), max(n), sum(m), avg(m) FROM decimals WHERE id < 9;
SELECT sum(n), avg(n), min(n), max(n) FROM decimals WHERE id > 9;
SELECT id % 3, sum(n), avg(m), max(m) FROM decimals GROUP BY 1;
SELECT count(DISTINCT x) FROM (VALUES (1.0), (1.00), (1), (1.000000000000000000000000), (2)) v (x);
SELECT a.id, b.id FROM decimals a JOIN decimals b ON a.n = b.m;
SELECT a.id, b.id FROM decimals a JOIN ints b ON a.n = b.b;
SELECT 1.005::numeric(5, 2), 99.5::numeric(3), 1234::numeric(2, -2), 0.00123::numeric(2, 4), 'NaN'::numeric(1);
SELECT 99.95::numeric(3, 1); -- error
SELECT n::numeric(30, 2) FROM decimals; -- error
SELECT 1 / m FROM decimals; -- error
SELECT m % 0 FROM decimals; -- error
SELECT 1e131071 * 10; -- error
SELECT 1::numeric(1001); -- error

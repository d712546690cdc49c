SELECT * FROM floats;
SELECT 1e14::float8, 1e15::float8, 0.0001::float8, 0.00001::float8, 123456::real, 1234567::real, 16777217::real;
SELECT 1e23::float8, 5e22::float8, 9007199254740993::float8, 33554450::real, 8.5e9::real, 2097152.25::real;
SELECT id, -r, abs(r), -d, abs(d), r + 1, r + 1::real, d - 1, r * 1::real, d / 1 FROM floats;
SELECT id, r + r, r - r, d * d, d / nullif(r, 0), r * 0 FROM floats WHERE id < 9;
SELECT id, r = d, r < d, d > 0, d = 0, d >= 'NaN', r <> 'NaN', r = 0.1, r = '0.1', d < 'Infinity' FROM floats;
SELECT id, round(d), trunc(d), floor(d), ceil(d), round(r), ceil(-r) FROM floats;
SELECT round(0.5::float8), round(-0.5::float8), round(1.5::float8), round(-2.5::float8), round(7), floor(7::bigint);
SELECT id, d FROM floats ORDER BY d, id DESC;
SELECT id, r FROM floats ORDER BY r DESC NULLS LAST, id;
SELECT count(*), min(id) FROM floats GROUP BY d;
SELECT a.id, b.id FROM floats a JOIN floats b ON a.r = b.d;
SELECT min(r), max(r), min(d), max(d), sum(d), avg(r) FROM floats;
SELECT id, sum(r), sum(d), avg(r), avg(d) FROM floats GROUP BY id;
SELECT cid, sum(weight), avg(weight), sum(weight::real) FROM orders GROUP BY cid; -- approximate
SELECT id FROM floats WHERE d IN (0, 'NaN', 1, 2, 3, 4, 5, 6, 7, 2.5);
SELECT id FROM floats WHERE r IN (0.1, 1.5);
SELECT d * 2 FROM floats; -- error
SELECT r + r FROM floats; -- error
SELECT d / 4 FROM floats; -- error
SELECT 1 / d FROM floats WHERE id = 2; -- error
SELECT d % 2 FROM floats; -- error
SELECT round(d, 1) FROM floats; -- error
SELECT sum(d) FROM floats, truths WHERE id = 9; -- error

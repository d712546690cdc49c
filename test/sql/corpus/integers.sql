SELECT * FROM ints;
SELECT 1, -1, 2147483647, 2147483648, -2147483648, 9223372036854775807, 9223372036854775808, -9223372036854775808;
SELECT id, s + 1, i::bigint + 1, b::numeric + 1, s - i::bigint FROM ints;
SELECT id, s * 2, i::bigint * i, b * 1.0 * b FROM ints;
SELECT id, s / 2::smallint, i / 7, b / 10, b / -3, s % 3::smallint, i % -7, b % 10, mod(b, 4294967297) FROM ints;
SELECT id, i % -1, b % -1, s % -1::smallint FROM ints;
SELECT id, -s, -i, -b, +s, abs(s), abs(i), abs(b) FROM ints WHERE id <> 5;
SELECT id, b + 2, b - 2, b * 1000 FROM ints WHERE id IN (7, 8, 9);
SELECT id, s = i, i < b, s >= b, b <> 9007199254740992, b > 9007199254740992, i = 1.0, i = 16777216::real FROM ints;
SELECT id, b * 0, (b * 0)::float8, (i * 0)::real, (-(b % 1))::text FROM ints;
SELECT b * 0 AS zero, count(*) FROM ints GROUP BY 1;
SELECT id FROM ints ORDER BY b % 1 * -1, id;
SELECT id, b FROM ints ORDER BY b;
SELECT sum(s), sum(i), sum(b), avg(s), avg(i), avg(b), min(b), max(b), min(s), max(i) FROM ints;
SELECT sum(b), sum(i) FROM ints WHERE b > 0;
SELECT s + 1::smallint FROM ints; -- error
SELECT i + 1 FROM ints; -- error
SELECT i * i FROM ints WHERE id = 7; -- error
SELECT b - 1 FROM ints; -- error
SELECT b * b FROM ints WHERE id = 9; -- error
SELECT -i FROM ints; -- error
SELECT abs(b) FROM ints; -- error
SELECT i / -1 FROM ints; -- error
SELECT b / -1 FROM ints; -- error
SELECT 1 / i FROM ints; -- error
SELECT 1 % b FROM ints; -- error

-- Intervals: input and arithmetic.
SELECT interval '3' month, interval '90' day, interval '1-6' year to month, interval '2 3:04' day to minute,
  interval '12:34' minute to second, interval '1.2345' second(2), interval '1 day 5 hours' day, interval '1.75 weeks ago',
  interval '@ 2 decades -3 mons', interval 'P1Y2M3DT4H5M6.5S', interval 'P0002-03-04T05:06:07', interval '-1 +2:03';
SELECT interval '1 day 2 days'; -- error
SELECT interval '3000000000 days'; -- error
SELECT i, -i, i + j, i - j, i * f, f * j, i / f, justify_hours(i), justify_days(j), justify_interval(i - j), isfinite(i)
FROM (VALUES (interval '1 mon -1 hour', interval '35 days', 1.5::float8), ('50 hours', '-1 year 2 days', -0.3),
  ('7 mons 11 days 00:00:00.000001', '1 mon -45 days', 7), (NULL, '0', 2)) AS v (i, j, f);
SELECT interval '1 day' / 0; -- error
SELECT interval '2000000000 days' * 2; -- error
SELECT g, sum(i), avg(i), sum(i) FILTER (WHERE i > '1 day') FROM (VALUES (1, interval '1 mon'), (1, '2 days 03:00'), (1, '-1 sec'),
  (2, NULL), (3, '1 year'), (3, NULL)) AS v (g, i) GROUP BY g;
SELECT sum(i) FROM (VALUES (interval '2000000000 days'), ('2000000000 days')) AS v (i); -- error

-- Dates and timestamps with intervals: ends of months, and values that are not narrow.
SELECT d + interval '1 month', d - interval '1' year, interval '1 mon 1 day 1 hour' + d, d + i, d - i, d + time '10:30', isfinite(d)
FROM (VALUES (date '2024-01-31', interval '1 mon'), ('2024-02-29', '-13 mons 2 days'), ('1969-12-31', '25:00'), (NULL, '1 day'))
  AS v (d, i);
SELECT d + interval '1 month', d - interval '400 years'
FROM (VALUES (date '2024-01-31'), ('infinity'), ('0001-01-31 BC'), ('9999-12-31')) AS v (d);
SELECT a + interval '1 mon -1 us', a::timestamptz - interval '36 hours', a - b, b - a, age(a, b), age(b, a), date(a), a::time
FROM (VALUES (timestamp '2024-03-31 00:00', timestamp '2023-01-31 23:59:59.5'), ('1960-03-01 12:00', '1960-02-29 13:00'),
  ('2001-04-10', '1957-06-13'), (NULL, '2000-01-01')) AS v (a, b);
SELECT timestamp '294276-12-31' + interval '1 day'; -- error
SELECT date '2000-01-01' + '1 day'; -- error
SELECT t + i, i + t, t - i, t - time '12:00', t::interval, i::time, t * 2
FROM (VALUES (time '23:30', interval '1 day 2 hours'), ('00:00:00.25', '-1 sec'), ('24:00', '0')) AS v (t, i);
SELECT time '1:00' + time '2:00'; -- error
SELECT (a, b) OVERLAPS (date '2020-01-10', date '2020-01-20'), (a, interval '5 days') OVERLAPS (b, interval '-1 day'),
  (time '9:00', time '10:00') OVERLAPS (time '10:00', interval '1 hour')
FROM (VALUES (date '2020-01-01', date '2020-01-10'), ('2020-01-15', '2020-01-05'), ('2020-01-10', '2020-01-10'),
  ('2020-01-12', NULL), (NULL, '2020-01-25'), (NULL, NULL)) AS v (a, b);

-- Constructors.
SELECT make_date(2024, 2, 29), make_date(-44, 3, 15), make_time(23, 59, 59.9999996), make_timestamp(2020, 1, 2, 3, 4, 5.5),
  make_timestamptz(2020, 7, 1, 12, 0, 0, 'Europe/Paris'), make_timestamptz(2020, 7, 1, 12, 0, 0, '+02'), make_interval(),
  make_interval(1, 2, 3, 4, 5, 6, 7.5), to_timestamp(1700000000.25), to_timestamp(-1), to_timestamp('infinity'), date('2020-01-02');
SELECT make_date(2023, 2, 29); -- error
SELECT make_time(24, 0, 1); -- error

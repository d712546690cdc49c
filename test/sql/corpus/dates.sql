SELECT * FROM times;
SELECT d FROM times ORDER BY d;
SELECT ts FROM times ORDER BY ts DESC;
SELECT tz FROM times ORDER BY tz NULLS FIRST LIMIT 7;
SELECT id, ts::date, tz::date, ts::timestamptz, tz::timestamp, d::text, ts::text, tz::varchar FROM times;
SELECT id, d::timestamp, d::timestamptz FROM times WHERE id <> 7;
SELECT id, ts::timestamp(0), ts::timestamp(3), tz::timestamptz(5) FROM times WHERE id <> 7;
SELECT id, d + 1, 365 + d, d - 0, d + -0 FROM times WHERE id <> 7;
SELECT id, d - date '2000-01-01' FROM times WHERE id NOT IN (8, 9);
SELECT id, d = ts, d < ts, tz >= d, ts = tz, d > '2000-01-01', ts <= '2020-01-01 00:00:00.1231' FROM times WHERE id <> 7;
SELECT id FROM orders WHERE day > timestamp '2024-02-28 12:00';
SELECT a.id, b.id FROM (SELECT * FROM times WHERE id <> 7) a JOIN times b ON a.d = b.tz;
SELECT min(d), max(d), min(ts), max(ts), min(tz), max(tz) FROM times WHERE id NOT IN (8, 9);
SELECT ts::date, count(*) FROM times GROUP BY 1;
SELECT id, coalesce(d, ts), CASE WHEN id < 3 THEN ts ELSE tz END FROM times WHERE id <> 7;
SELECT date '20240229', date '2024/2/9', date ' 2024-02-29 13:00 ', date 'epoch', date '0001-02-29 BC', date '1900-02-28 AD';
SELECT timestamp '2024-02-29T01:02', timestamp '2024-02-29 24:00:00', timestamp '2024-02-29 01:02:60', timestamp '2024-01-01 00:00+05';
SELECT timestamp '2000-01-01 00:00:00.0000005', timestamp '2000-01-01 00:00:00.9999999', timestamp '2000-01-01';
SELECT timestamptz '2024-01-01 00:00+0530', timestamptz '2024-01-01 00:00 -8', timestamptz '2024-01-01 00:00:00 UTC';
SELECT timestamptz '4714-11-23 23:00:00-02 BC', timestamptz '294277-01-01 00:30+01';
SELECT date '2023-02-29'; -- error
SELECT date '0000-01-01'; -- error
SELECT date '2024-13-01'; -- error
SELECT date 'soon'; -- error
SELECT date '5874898-01-01'; -- error
SELECT timestamp '2024-01-01 25:00'; -- error
SELECT timestamptz '2024-01-01 00:00+16'; -- error
SELECT d + 1 FROM times; -- error
SELECT d - d FROM times; -- error
SELECT d::timestamp FROM times; -- error
SELECT d + d FROM times; -- error
SELECT d + '1' FROM times; -- error
SELECT sum(d) FROM times; -- error

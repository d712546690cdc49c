-- Each type's extremes.
CREATE TABLE ints (id integer, s smallint, i integer, b bigint);
INSERT INTO ints VALUES (1, 0, 0, 0), (2, 1, 1, 1), (3, -1, -1, -1), (4, 32767, 2147483647, 9223372036854775807),
  (5, -32768, -2147483648, -9223372036854775808), (6, NULL, NULL, NULL), (7, 7, 46341, 9007199254740993),
  (8, -7, -46341, 9007199254740991), (9, 100, 16777217, -4294967296);

CREATE TABLE decimals (id integer, n numeric, m numeric(10, 2));
INSERT INTO decimals VALUES (1, 0, 0), (2, 1.5, 1.005), (3, -2.50, -2.5), (4, 0.001, 99999999.99), (5, NULL, NULL),
  (6, 12345678901234567890.10, 0.01), (7, 0.00000000000000000000123, -0.01), (8, 9007199254740993, 3),
  (9, 'NaN', 'NaN'), (10, 'Infinity', 7), (11, '-Infinity', 10000), (12, 100, 1.5);

CREATE TABLE floats (id integer, r real, d double precision);
INSERT INTO floats VALUES (1, 0, 0), (2, '-0', '-0'), (3, 1.5, 2.5), (4, 0.1, 0.1), (5, NULL, NULL), (6, 'NaN', 'NaN'),
  (7, 'Infinity', 'Infinity'), (8, '-Infinity', '-Infinity'), (9, 3.4028235e38, 1.7976931348623157e308),
  (10, 1e-45, 5e-324), (11, -1234565, -123456789012345.5), (12, 1e6, 1e15);

CREATE TABLE words (id integer, t text, v varchar(5));
INSERT INTO words VALUES (1, '', ''), (2, 'a', 'a'), (3, 'A', 'ab   '), (4, 'abc', 'abc'), (5, NULL, NULL),
  (6, 'abcd', 'é'), (7, 'abcde', '😀😀😀😀😀'), (8, 'Éclair', 'Z'), (9, '😀', '%'), (10, 'ｚ', '_'), (11, '  pad  ', 'p d'),
  (12, '50%_\', 'a%'), (13, 'it''s "`${x}`"', '${x}'), (14, E'two\nlines', 'a'),
  (15, 'a long text that shares its first hundred bytes with its neighbour, so that only the end tells them apart: 2', 'b'),
  (16, 'a long text that shares its first hundred bytes with its neighbour, so that only the end tells them apart: 1', 'b');

CREATE TABLE times (id integer, d date, ts timestamp, tz timestamptz);
INSERT INTO times VALUES (1, '1970-01-01', '1970-01-01 00:00:00', '1970-01-01 00:00:00+00'),
  (2, '2024-02-29', '2024-02-29 23:59:59.999999', '2024-02-29 23:30:00-05:30'),
  (3, '1969-12-31', '1969-12-31 23:59:59.5', '1969-12-31 23:59:59.000001Z'), (4, NULL, NULL, NULL),
  (5, '0001-01-01 BC', '0044-03-15 12:00:00 BC', '0001-12-31 23:00:00-02 BC'),
  (6, '4714-11-24 BC', '4714-11-24 00:00:00 BC', '4714-11-24 00:00:00+00 BC'),
  (7, '5874897-12-31', '294276-12-31 23:59:59.999999', '294276-12-31 23:59:59.999999+00'),
  (8, 'infinity', 'infinity', 'infinity'), (9, '-infinity', '-infinity', '-infinity'),
  (10, '9999-12-31', '2020-01-01 00:00:00.1231', '2020-01-01 00:00:00.1232'),
  (11, '2000-01-01', '2020-01-01 00:00:00.1233', '2000-01-01');

CREATE TABLE truths (p boolean, q boolean);
INSERT INTO truths VALUES (true, true), (true, false), (true, NULL), (false, true), (false, false), (false, NULL),
  (NULL, true), (NULL, false), (NULL, NULL);

-- A shop, with NULL keys, keys that match nothing, and one customer who has most of the orders.
CREATE TABLE customers (cid integer, name text, city text, vip boolean);
INSERT INTO customers VALUES (1, 'Ada', 'Oslo', true), (2, 'Bo', 'Lima', false), (3, 'Cy', 'Oslo', NULL),
  (4, 'Di', NULL, false), (5, 'Ed', 'Pune', true), (NULL, 'Flo', 'Lima', false), (7, 'Gus', 'Oslo', false),
  (2, 'Bo II', 'Pune', true);

CREATE TABLE orders (id integer, cid integer, amount numeric(8, 2), weight double precision, day date, item text);
INSERT INTO orders VALUES (1, 1, 10.00, 0.1, '2024-01-01', 'pen'), (2, 2, 25.50, 0.2, '2024-01-01', 'ink'),
  (3, 1, 3.25, 0.3, '2024-01-02', 'pen'), (4, NULL, 99.99, 1.7, '2024-01-03', 'desk'),
  (5, 1, NULL, NULL, '2024-01-05', NULL), (6, 3, 10.00, 2.9, '2024-01-08', 'ink'),
  (7, 1, -4.75, 0.7, '2024-01-13', 'pad'), (8, 9, 0.00, 1.1, '2024-01-21', 'pen'),
  (9, 1, 18.20, 3.3, '2024-02-03', 'lamp'), (10, 2, 25.50, 0.6, '2024-02-03', 'ink'),
  (11, 1, 7.00, 0.01, '2024-02-24', 'pad'), (12, NULL, 1.10, 5.5, '2024-03-01', NULL),
  (13, 1, 64.00, 12.3, '2024-03-09', 'desk'), (14, 5, 2.00, 0.9, NULL, 'pen'),
  (15, 1, 10.00, 0.4, '2024-04-01', 'pen'), (16, 1, 5.55, 0.8, '2024-04-02', 'ink'),
  (17, 1, 31.00, 2.2, '2024-04-02', 'lamp'), (18, 3, NULL, 1.3, '2024-05-20', 'pad');

-- In the order of `orders`. Some orders have no parcel, and one has more than two small segments of them.
CREATE TABLE parcels (id bigint, code text, grams integer, fee numeric);
INSERT INTO parcels VALUES (0, 'a', 5, 1), (1, 'b', 20, 1.5), (1, 'b', NULL, 2.25), (3, 'c', 7, NULL), (3, 'd', 7, 1),
  (6, 'd', 1, 0.5), (6, 'd', 9, 0.5), (6, 'e', 2, 1e20), (6, 'e', 0, 3), (6, 'e', 9, NULL), (6, 'f', 4, 1),
  (6, 'f', 30, 2), (6, 'g', 1, 2), (6, 'g', 8, 4), (6, 'g', 3, 1), (6, 'g', 6, 1), (7, 'h', NULL, NULL),
  (15, 'i', 12, 7), (15, 'i', 16, 7), (18, 'é', 2, 0), (9007199254740993, 'é', 1, 1);

CREATE TABLE nobody (cid integer, note text);

CREATE TABLE gadgets (id integer, code char(4), span interval, at time(1), key uuid, raw bytea, note json, doc jsonb,
  sizes integer[], tags varchar(4)[]);
INSERT INTO gadgets VALUES
  (1, 'a', '1 day', '00:00', '00000000000000000000000000000001', '', ' {"b" : 1, "b": [2, null]} ', '{"n": 1, "t": ["x", "y"]}', '{}', '{}'),
  (2, 'ab', '25 hours', '24:00', '{FFFFFFFF-0000-0000-0000-000000000000}', '\x00', '[1e2, "é\n"]', '{"t": ["x"], "n": 10}', '{2}', '{a,"b c"}'),
  (3, E'a\t', '-1 mon', '12:30:00.25', NULL, '\xff00', 'null', '[]', '{10}', '{NULL,"",a}'),
  (4, '', '10 days', '09:00', '0a000000-0000-0000-0000-000000000000', 'abc', '"s"', 'null', '{2,NULL}', '{"\"","\\"}'),
  (5, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (6, 'é😀', '2 days', '09:00', '0a000000000000000000000000000000', 'ab', '{}', '{"__proto__": {"n": 12345678901234567890.10}}', '{2,3}', '{a}'),
  (7, 'abcd  ', '9 days 25:00', '23:59:59.99', NULL, 'é', '[]', '-2.5', '{-1,2,2}', '{"null"}'),
  (8, 'a  ', '1 year', '00:00:00.1', NULL, '\x00', '3', '["x", 9, [1]]', '{2}', '{a,"b c"}'),
  (9, 'b', '-00:00:01', '01:00', NULL, '\x01', 'true', '"x"', '{9}', '{é}');

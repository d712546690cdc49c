SELECT id, s::integer, i::bigint, b::numeric, b::real, b::float8, i::real, s::text, b::text, i::boolean FROM ints;
SELECT id, m::integer, m::bigint, m::real, m::float8, n::real, n::float8, n::text FROM decimals WHERE id <> 9;
SELECT id, r::numeric, d::numeric, r::float8, r::text, d::text FROM floats;
SELECT id, d::integer, r::smallint, d::bigint, d::real FROM floats WHERE id < 6;
SELECT 0.5::integer, 1.5::integer, -2.5::integer, 0.5::float8::integer, 2.5::real::bigint, (-2147483648.5)::float8::integer;
SELECT p::integer, p::text, p::varchar(1) FROM truths;
SELECT ' 12 '::integer, '+7'::smallint, '-9223372036854775808'::bigint, ' 1.50 '::numeric, '1E2'::real, '-inf'::float8;
SELECT 't'::boolean, 'YES'::boolean, ' on '::boolean, '0'::boolean, 'of'::boolean, 'n'::bool;
SELECT '1.00000005960464477539062500001'::real, '7.038531e-26'::real, 1152921573326323713::real;
SELECT id, b::text::bigint, i::text::numeric, s::varchar::real FROM ints;
SELECT id, d::text::date, ts::text::timestamp, tz::text::timestamptz FROM times;
SELECT CAST(1 AS float), CAST(1 AS float(24)), CAST(1 AS decimal), 1::int2, 1::int8, NULL::date, 'x'::character varying;
SELECT i::smallint FROM ints; -- error
SELECT b::integer FROM ints; -- error
SELECT n::bigint FROM decimals WHERE id = 6; -- error
SELECT n::integer FROM decimals WHERE id = 9; -- error
SELECT d::integer FROM floats WHERE id = 6; -- error
SELECT d::real FROM floats WHERE id = 9; -- error
SELECT d::real FROM floats WHERE id = 10; -- error
SELECT 9223372036854775807::float8::bigint; -- error
SELECT t::integer FROM words; -- error
SELECT '1.5'::integer; -- error
SELECT '32768'::smallint; -- error
SELECT '1e39'::real; -- error
SELECT '1e-400'::float8; -- error
SELECT 'o'::boolean; -- error
SELECT E'\u00a01'::integer; -- error
SELECT E'1\u2003'::numeric; -- error
SELECT d::integer FROM times; -- error
SELECT b::boolean FROM ints; -- error
SELECT 1::nothing; -- error
SELECT float8(i), int8(s), text(b), int4('7'), bool(i), transaction_timestamp() = now() FROM ints;
SELECT int4(d) FROM times; -- error

-- The scale of a numeric power changed in PostgreSQL 16, so those are rounded.
SELECT sqrt(x), ln(x), log(x), log(3, x), exp(x / 1e9), round(x ^ 3), round(x ^ -0.25, 6) FROM (VALUES (2), (0.000314), (1.00007), (0.9), (100), (98765.4321), ('NaN'), ('Infinity')) v (x);
SELECT sqrt(2e60), exp(-7000.0), exp(200.0), ln(1e-300), round((-2.0) ^ 5), round(0.0 ^ 0), 'Infinity'::numeric ^ -1, 0.5 ^ '-Infinity'::numeric, factorial(0), factorial(25);
SELECT sqrt(x), exp(x), ln(x), x ^ 2, x ^ -5, x ^ 0.3, sign(-x), degrees(x), radians(x), |/ x, @ -x FROM (VALUES (1::float8), (10), (0.7), (33.3), ('NaN'), ('Infinity'), (NULL)) v (x);
SELECT sin(x), cos(x), tan(x), cot(x), asin(x), acos(x), atan2(x, 2), sinh(x), tanh(x), asinh(x), acosh(x + 2), cbrt(x), log10(x + 2), pi() FROM (VALUES (0.25::float8), (-1), (0)) v (x); -- approximate
SELECT sind(x), cosd(x * 2), tand(x * 3), cotd(x * 3), asind(0.5), acosd(-0.5), atand(1), atan2d(-1, 0) FROM (VALUES (0), (30), (90), (-150), (750)) v (x);
SELECT id, sign(n), scale(n), min_scale(n), trim_scale(n), div(n, 0.7), gcd(n, 1.20), lcm(m, 0.6), round(m, 1), trunc(m, 1), round(m, 4), floor(m), ceil(m), round(m), m::numeric(12, 1) FROM decimals;
SELECT round(x, 2), trunc(x, 2), floor(x), ceil(x), round(x), round(x, -1), x::numeric(20, 3) FROM (VALUES (2.345), (-2.345), (-0.004), (0.5), (-7), (9007199254740.991), (NULL)) v (x);
SELECT id, s & 6::smallint, i | 5, b # 255, ~s, ~b, s << 9, i << 33, b << 7, i >> 3, b >> 65 FROM ints;
SELECT gcd(a, b), lcm(a, b), gcd(a::bigint, b), width_bucket(a, -10, 20, 6), width_bucket(a * 1.0, 20, -10, 7) FROM (VALUES (12, -18), (0, 0), (-10, 7), (20, 0), (-11, 1)) v (a, b);
SELECT to_char(x, '9,999.99'), to_char(x, 'FM9990.009'), to_char(x, 'S0000'), to_char(x, '9999D9MI'), to_char(x, '9999PR'), to_char(x, 'FM9999th'), to_char(x, '9.99EEEE'), to_char(x, 'FMRN'), to_char(x, '"n="99V9'), to_char(x::float8, '9999.99') FROM (VALUES (0), (0.125), (-42.5), (1231), (123456.789), (NULL)) v (x);
SELECT to_number(t, f) FROM (VALUES ('1,234.50', '9G999D99'), ('<12>', '99PR'), ('7.25-', '9.9S'), ('$ 15', 'L99'), ('3', '')) v (t, f);
SELECT x::numeric(3, 1) FROM (VALUES (1.25), (99.95)) v (x); -- error
SELECT sqrt(-1.0); -- error
SELECT ln(0); -- error
SELECT log(1, 2); -- error
SELECT (-8) ^ 0.5; -- error
SELECT 0 ^ -1; -- error
SELECT exp(1000); -- error
SELECT exp(7000.0); -- error
SELECT acos(2); -- error
SELECT lcm(2147483647, 2); -- error
SELECT factorial(40000); -- error
SELECT width_bucket(1, 2, 2, 3); -- error
SELECT to_char(1, '9.9.9'); -- error

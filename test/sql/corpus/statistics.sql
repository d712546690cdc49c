SELECT cid, stddev(amount), stddev_pop(id), variance(id::bigint), var_pop(amount), bit_and(id), bit_or(id::smallint), bit_xor(id::bigint << 50) FROM orders GROUP BY cid;
SELECT stddev(s), var_samp(i), stddev_pop(b), bit_and(b), bit_or(b), bit_xor(b) FROM ints;
SELECT stddev(n), variance(m) FROM decimals;
SELECT stddev(cid), var_pop(cid::real), corr(cid, cid), regr_count(cid, cid), bit_or(cid) FROM nobody;
SELECT var_pop(DISTINCT x), stddev(x) FILTER (WHERE x > 0) FROM (VALUES (-2), (2), (2), (5)) v (x);
SELECT stddev(weight), var_pop(id::real), corr(amount, id), covar_pop(amount, id), covar_samp(amount, id), regr_slope(amount, id), regr_intercept(amount, id), regr_r2(amount, id), regr_avgx(amount, id), regr_avgy(amount, id), regr_sxx(amount, id), regr_syy(amount, id), regr_sxy(amount, id), regr_count(amount, id) FROM orders; -- approximate
SELECT k, var_samp(x), var_pop(x), corr(x, k) FROM (VALUES (1, 1e9::float8 + 4), (1, 1e9 + 7), (1, 1e9 + 13), (1, 1e9 + 16), (2, 'Infinity'), (3, 1), (3, 'NaN'), (4, 5)) v (k, x) GROUP BY k; -- approximate
SELECT id, stddev(amount) OVER w, bit_xor(id) OVER w, var_pop(id::float8) OVER w, string_agg(item, '+') OVER w FROM orders WINDOW w AS (ORDER BY id ROWS 3 PRECEDING); -- approximate
SELECT var_pop(x) FROM (VALUES (1e200::float8), (-1e200)) v (x); -- error

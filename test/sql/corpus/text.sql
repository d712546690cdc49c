SELECT * FROM words;
SELECT t FROM words ORDER BY t;
SELECT id, v FROM words ORDER BY v DESC, id;
SELECT t FROM words ORDER BY t COLLATE "C" DESC LIMIT 4;
SELECT id, t = v, t < v, t >= 'abcd', t < '😀', v <> 'a' FROM words;
SELECT min(t), max(t), min(v), max(v), count(DISTINCT v) FROM words;
SELECT id, t || v, t || id, id || v, t || NULL, v || true || 1.50 || date '2020-01-02' FROM words;
SELECT id, length(t), char_length(v), lower(t), upper(t), upper(v) FROM words;
SELECT id, substr(t, 2), substr(t, 0, 3), substr(v, -1, 4), substring(t FROM 2 FOR 2), substring(v FOR 1) FROM words;
SELECT id, substr(t, id), substr(t, 2, 2147483647), substr(t, -2147483648, 5), substr(t, 1, 0) FROM words;
SELECT id, trim(t), ltrim(t), rtrim(v), btrim(t, 'ae'), trim(LEADING 'a' FROM t), trim(TRAILING '😀' FROM v) FROM words;
SELECT id, t::varchar(2), v::varchar(3), v::text, t::varchar FROM words;
SELECT id, t LIKE 'a%', t LIKE '%c_', t LIKE '_', t LIKE '', t LIKE '%', t NOT LIKE '%a%b%', t LIKE 'two_lines' FROM words;
SELECT id, t LIKE '%\%%', t LIKE '%\\', t LIKE '50!%!_\' ESCAPE '!', t LIKE '%\' ESCAPE '', t LIKE '%%_%_' FROM words;
SELECT id, t ILIKE 'A%', t ILIKE 'éclair', t NOT ILIKE '%LAIR', t LIKE v, v LIKE '_____', t LIKE NULL FROM words;
SELECT id FROM words WHERE t IN ('a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', '😀', '');
SELECT a.id, b.id FROM words a JOIN words b ON a.t = b.v;
SELECT v, count(*) FROM words GROUP BY v;
SELECT 'a'
  'b', E'\u00e9\t', $$it's$$, U&'\+01F600', 'a' || 'b', 'a' < 'B';
-- Text that would change a kernel if it were ever written into one.
SELECT id AS "`${process.exit(1)}`", t = 'it''s "`${x}`"', t || '"; throw 1; //', v LIKE '${%' FROM words;
SELECT "__proto__", "constructor" FROM (SELECT id, '*/ \ $helper0 bindings[0]' FROM words) w ("__proto__", "constructor");
SELECT substr(t, 1, -1) FROM words; -- error
SELECT t LIKE 'a\' FROM words; -- error
SELECT t LIKE 'a' ESCAPE 'ab' FROM words; -- error
SELECT id || id FROM words; -- error
SELECT length(id) FROM words; -- error
SELECT id LIKE '1' FROM words; -- error

-- char(n), uuid, bytea, and the types that compare by a key.
SELECT * FROM gadgets;
SELECT id, code::text, code || '|', length(code), octet_length(code), code ~ 'a$', concat(code, sizes), code LIKE 'a%  ', upper(code), code::char(1), code::varchar, span::text, at::text, key::text, raw::text, doc::text, sizes::text FROM gadgets;
SELECT id, code = 'a', code = 'a '::text, code = 'a '::varchar, code > 'a', nullif(code, 'ab'), coalesce(code, 'z'), code IN ('a ', 'b', '1', '2', '3', '4', '5', '6', '7'), span IN ('24:00', '360 days', '1 s', '2 s', '3 s', '4 s', '5 s', '6 s', '7 s', NULL), doc IS DISTINCT FROM '-2.50' FROM gadgets;
SELECT 'abc'::char, 12::char(3), ' 7'::char(4)::integer, 'a '::bpchar, '{ab,c}'::char(2)[], interval '3' month, interval '1.234 s' second(1), 'a\\\001'::bytea, '\x0A ff'::bytea;
SELECT string_agg(raw, '-' ORDER BY id), min(code), max(code), min(span), max(span), min(at), max(at), min(sizes), max(sizes), max(tags), count(note), count(DISTINCT code), count(DISTINCT key) FROM gadgets;
SELECT id, code FROM gadgets ORDER BY code, id;
SELECT id FROM gadgets ORDER BY span DESC;
SELECT id FROM gadgets ORDER BY doc;
SELECT id FROM gadgets ORDER BY sizes, tags DESC, raw, id LIMIT 7;
SELECT count(*) FROM (VALUES ('1'::jsonb), ('1.0'), ('[1]'), ('[1.00]'), ('"1"')) v(doc) GROUP BY doc;
SELECT count(*) FROM (SELECT DISTINCT x FROM (VALUES ('{1.0,0}'::numeric[]), ('{1,-0}'), ('{1}')) v(x)) d;
SELECT id, s FROM gadgets JOIN (VALUES (interval '24 hours'), ('240 hours'), ('12 mons')) v(s) ON span = s;
SELECT a, b, a < b FROM (VALUES ('[]'::jsonb), ('null'), ('-10'), ('-1.5'), ('[[]]'), ('{"b": 1, "aa": 1}')) x(a), (VALUES ('-1.55'::jsonb), ('false'), ('""'), ('[null]'), ('{"ab": 0, "cd": 1}')) y(b);
SELECT a, b, a < b, a = b FROM (VALUES ('{-0}'::float8[]), ('{NaN}'), ('{-Infinity,1}'), ('{-2}')) x(a), (VALUES ('{0}'::float8[]), ('{NaN}'), ('{-1.5}'), ('{NULL}')) y(b);
-- Segments are not ruled out by the order of the text that they hold.
SELECT id FROM gadgets WHERE span > '3 days' AND sizes > '{2}';
SELECT id FROM gadgets WHERE code = 'a' OR code < 'a';
SELECT id FROM gadgets WHERE code <= 'a' AND at < '09:00';
SELECT id FROM words WHERE v = 'ab'::char(2);
SELECT id, raw || '\x2d', length(raw), substr(raw, 0, 3), position('b' IN raw), md5(raw), sha256(raw), encode(raw, 'escape'), decode(encode(raw, 'base64'), 'base64'), encode(raw, 'hex'), raw < 'ab' FROM gadgets;
SELECT convert_from(convert_to('é', 'UTF8'), 'UTF8'), get_byte('ab', 1), encode(substr(sha512(''), 1, 57), 'base64');
SELECT note FROM gadgets ORDER BY note; -- error
SELECT note = note FROM gadgets; -- error
SELECT max(doc) FROM gadgets; -- error
SELECT '0a00'::uuid; -- error
SELECT '\x0'::bytea; -- error
SELECT '\9'::bytea; -- error
SELECT decode('YQ', 'base64'); -- error
SELECT convert_from('\xff', 'UTF8'); -- error

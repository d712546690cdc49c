SELECT '{"bb": [1e2, -0, 1.50, 1E-2], "a": "\u00e9\/", "c": 1, "c": 2}'::jsonb, ' [1 ,2] '::json, '"\u0000"'::json, '1.5'::jsonb::integer, '1e3'::jsonb::float8, '0.10'::jsonb::numeric, 'true'::jsonb::boolean;
SELECT id, note -> 'b', note ->> 'b', note -> 0, note ->> -1, note #> '{b,1}', note #>> '{b,1}', note #>> '{}', note::jsonb, json_typeof(note), json_extract_path(note, 'b', '0'), json_strip_nulls(note) FROM gadgets;
SELECT id, doc -> 't', doc ->> 0, doc #> '{t,-1}', (doc #> '{__proto__,n}')::numeric, doc['t'][0], doc[1], doc[code], jsonb_typeof(doc), jsonb_extract_path_text(doc, 'n'), jsonb_array_length(doc -> 't'), jsonb_pretty(doc) FROM gadgets;
SELECT id, doc @> '{"t": ["x"]}', doc @> '"x"', doc @> '[[1.0]]', doc @> '[1]', doc <@ '["x", null]', doc ? 'x', doc ?| '{n,NULL}', doc ?& ARRAY['n', 't'], doc || '{"n": null}', jsonb_strip_nulls(doc || '{"n": null}') FROM gadgets;
SELECT d - 'a', d - '{a,7}'::text[], d #- p, jsonb_set(d, p, '0'), jsonb_set(d, p, '0', false), jsonb_insert(d, p, '0'), jsonb_insert(d, p, '0', true) FROM (VALUES ('[]'::jsonb), ('["a", [1, 2]]'), ('{"7": [1]}')) x(d), (VALUES ('{}'::text[]), ('{0}'), ('{-9}'), ('{9}'), ('{1,-1}'), ('{7,0}')) y(p);
SELECT id, to_json(code), to_json(span), to_json(at), to_jsonb(key), to_json(raw), to_jsonb(note), to_json(tags), array_to_json(sizes, true), json_build_array(id, 'a', NULL, doc), json_build_object(id, note, 'k', sizes), jsonb_build_object('bb', id, true, code, 'bb', tags), jsonb_build_array() FROM gadgets;
SELECT to_json(d), to_json(ts), to_jsonb(tz) FROM times;
SELECT to_json(r), to_jsonb(d), json_object('{a,1,b,NULL}'), jsonb_object('{b,a}', '{1,2}') FROM floats;
SELECT json_agg(note ORDER BY id), json_agg(sizes ORDER BY id), jsonb_agg(code ORDER BY id), json_object_agg(id, doc ORDER BY id), jsonb_object_agg(id % 3, tags ORDER BY id), json_agg(id) FILTER (WHERE false) FROM gadgets;
SELECT id, e.*, t.* FROM (SELECT * FROM gadgets WHERE id IN (1, 5, 6)) g, json_each(note) e, jsonb_each_text(doc) t;
SELECT id, jsonb_object_keys(doc), jsonb_array_elements(doc -> 't'), json_array_elements_text(note -> 'b') FROM gadgets WHERE id IN (1, 2, 5, 6);
SELECT '[1,]'::json; -- error
SELECT '{"a": 01}'::jsonb; -- error
SELECT '"\u0000"'::jsonb; -- error
SELECT '"\ud800"'::jsonb; -- error
SELECT doc::integer FROM gadgets WHERE id = 9; -- error
SELECT jsonb_array_length(doc) FROM gadgets WHERE id = 1; -- error
SELECT doc - 0 FROM gadgets WHERE id = 1; -- error
SELECT jsonb_set(doc, '{t,x}', '1') FROM gadgets WHERE id = 1; -- error
SELECT jsonb_insert(doc, '{n}', '1') FROM gadgets WHERE id = 1; -- error
SELECT * FROM jsonb_each('[]'); -- error
SELECT jsonb_build_object('a'); -- error
SELECT jsonb_build_object(NULL, 1); -- error
SELECT to_json('a'); -- error
SELECT note['b'] FROM gadgets; -- error
-- Rows as JSON. One that an outer join did not find is NULL, unlike one that holds only NULLs.
SELECT row_to_json(g), row_to_json(g.*, true), to_jsonb(g), to_json(ROW(id, 'a', ROW(code))), json_build_object('g', g), (SELECT to_json(g)) FROM gadgets g;
SELECT c.cid, json_agg(o ORDER BY o.id), jsonb_agg(o.* ORDER BY o.id) FROM customers c LEFT JOIN orders o USING (cid) GROUP BY c.cid;
SELECT to_json(a), to_json(b) FROM (VALUES (1), (NULL)) a(x) FULL JOIN (VALUES (2), (NULL::integer)) b(y) ON coalesce(x, 0) = coalesce(y, 0);
SELECT cid, to_jsonb(m), (SELECT json_agg(o) FROM (SELECT id, item FROM orders WHERE cid = c.cid ORDER BY id LIMIT 2) o) FROM customers c LEFT JOIN LATERAL (SELECT max(id) FROM orders WHERE cid = c.cid) m ON cid > 1;
SELECT row_to_json(doc) FROM gadgets; -- error

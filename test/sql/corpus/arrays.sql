SELECT '{ a b ,"",null,"null", \"x }'::text[], '{yes,0}'::boolean[], '{1.555}'::numeric(4, 2)[], '{ }'::date[], '{2.5}'::numeric[]::smallint[], ARRAY[]::uuid[], ARRAY[1, 2.5, NULL], ARRAY['1', 2]::text[], ARRAY['a'];
SELECT id, ARRAY[id, NULL], ARRAY[code], ARRAY[span], ARRAY[doc], sizes[1], sizes[id - 4], (sizes)[2:], sizes[:1], sizes[0:2.4], sizes[3:1], sizes[NULL], tags[2], sizes::numeric[], tags::char(2)[] FROM gadgets;
SELECT id, sizes || id, 0.5 || sizes, sizes || '{7}', sizes || NULL, tags || 'z'::text, array_append(sizes, NULL), array_prepend(id, NULL), array_cat(sizes, sizes), array_fill(code, ARRAY[id % 3]) FROM gadgets;
SELECT id, cardinality(sizes), array_length(sizes, 1), array_length(sizes, 2), array_lower(tags, 1), array_upper(tags, 1), array_ndims(tags), array_dims(tags), trim_array(sizes || 1, 1) FROM gadgets;
SELECT id, sizes @> '{2}', sizes @> sizes, sizes <@ ARRAY[2, 3], sizes && '{NULL,10}', array_position(sizes, 2), array_position(sizes, NULL), array_position(sizes, 2, 3), array_positions(sizes, 2.0), array_remove(tags, 'a'), array_replace(sizes, NULL, 0) FROM gadgets;
SELECT id, array_to_string(tags, '|'), array_to_string(tags, '', '?'), array_to_string(ARRAY[id > 2], ','), string_to_array(code, 'b'), string_to_array(code, NULL), string_to_array(code, '', 'a') FROM gadgets;
SELECT id, id = ANY (sizes), id <> ALL (sizes), 2.5 > ALL (sizes), NULL = ANY (sizes), 'a' = ANY (tags), code = ANY ('{a,b}'), id < ANY (ARRAY[sizes[1], 3]), code ILIKE ANY (ARRAY['A_ %', 'É%']), id = ANY (NULL) FROM gadgets;
SELECT id, id = ANY ($1), id <> ALL ($2::numeric[]), id >= ALL ($1), id = ANY ($3), id = ALL ($3) FROM gadgets; -- ["{1,2,3,5,8,13,21,34,55,89}", "{1.0,2.5,3,4,5,6,7,8,10,NULL}", "{}"]
SELECT id, r = ANY ('{0.1,1.5,0,NaN,2,3,4,5,6}'::float8[]), r = ANY ('{0.1,1.5,0,NaN,2,3,4,5,6}') FROM floats;
SELECT cid, array_agg(item ORDER BY id), array_agg(DISTINCT day), array_agg(amount ORDER BY id) FILTER (WHERE id > 3) FROM orders GROUP BY cid;
SELECT array_agg(doc ORDER BY id), array_agg(code ORDER BY id), array_agg(id) FILTER (WHERE false), ARRAY(SELECT raw FROM gadgets ORDER BY id) FROM gadgets;
SELECT id, u.* FROM gadgets, unnest(sizes, tags) WITH ORDINALITY u;
SELECT id, generate_subscripts(tags, 1), generate_subscripts(sizes, 1, true) back, unnest(ARRAY[span, NULL]) FROM gadgets;
SELECT '{1,}'::integer[]; -- error
SELECT '{a}b'::text[]; -- error
SELECT '{70000}'::integer[]::smallint[]; -- error
SELECT ARRAY[]; -- error
SELECT ARRAY[1, true]; -- error
SELECT sizes = '{1}'::bigint[] FROM gadgets; -- error
SELECT sizes || code FROM gadgets; -- error
SELECT cardinality('{1}'); -- error
SELECT id[1] FROM gadgets; -- error
SELECT sizes[true] FROM gadgets; -- error
SELECT 1 = ANY (id) FROM gadgets; -- error
SELECT 1 + ANY (sizes) FROM gadgets; -- error

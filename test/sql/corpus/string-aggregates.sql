SELECT k, string_agg(t, d), string_agg(t, ', '), string_agg(t, NULL) FROM (VALUES (1, NULL, '?'), (1, 'a', 'é-'), (2, NULL, '+'), (1, '', NULL), (3, '', ','), (1, 'ü', '/'), (3, '', ';'), (1, 'b', '::')) v (k, t, d) GROUP BY k;
SELECT string_agg(item, ','), string_agg(item, '') FILTER (WHERE id > 3) FROM orders;
SELECT string_agg(note, ',') FROM nobody;

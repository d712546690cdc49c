SELECT id, left(t, 2), left(t, -2), right(t, 1), right(t, -1), substr(t, 0, 3), substr(t, 2), lpad(t, 7, 'é-'), rpad(t, 3), repeat(v, 2), reverse(t), initcap(t), ascii(t), md5(t), octet_length(t), bit_length(t), character_length(t || v) FROM words;
SELECT replace(t, p, '<>'), strpos(t, p), position(p IN t), split_part(t, p, 2), split_part(t, p, -1), starts_with(t, p), translate(t, p, 'X'), btrim(t, p), overlay(t PLACING p FROM 2 FOR 3) FROM (VALUES ('a😀b😀c', '😀'), ('banana', 'an'), ('abc', ''), ('', 'x'), ('x', NULL)) v (t, p);
SELECT concat(1, true, NULL, 'a'::char(3), 1.50), concat_ws('-', 1, NULL, ''), concat_ws(NULL, 1), num_nulls(1, NULL), num_nonnulls(1, NULL, 'x'), chr(128512), to_hex(-1), to_hex(1::bigint << 40);
SELECT quote_ident(t), quote_literal(t), quote_nullable(t), format('%s|%1$L|%2$-4s|%3$*2$s|%%', t, 3, false) FROM (VALUES ('plain'), ('Mixed'), ('select'), ('it''s "a\b"'), (''), (NULL)) v (t);
SELECT string_to_table(t, d, 'b') FROM (VALUES ('a,b,,c', ','), ('xyz', NULL), ('', ','), (NULL, ',')) v (t, d);
SELECT t LIKE '%special%requests%', t LIKE 'spec%', t LIKE '%ts', t NOT LIKE 's%s', t ILIKE '%SPECIAL%É%', t LIKE '%s%', t LIKE 's', t LIKE '%abcdefghijklmnopqrstuvwxyz%' FROM (VALUES ('special requests'), ('a Special É'), ('requests special'), ('specialrequest'), ('s'), (''), ('-abcdefghijklmnopqrstuvwxyz')) v (t);
SELECT format('%s %s', 1); -- error
SELECT format('%I', NULL); -- error
SELECT chr(0); -- error
SELECT split_part('a', 'b', 0); -- error
SELECT repeat('ab', 2000000000); -- error

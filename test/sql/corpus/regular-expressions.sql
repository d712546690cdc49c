SELECT t ~ 'b.*d$', t ~* '^AB', t !~ '\d', t !~* '[[:upper:]]{2,}', t ~ '\mcd\M', t ~ 'b.c', t ~ '(?n)^cd', t ~ t, t SIMILAR TO '(a|é)%[c-e]_?', t NOT SIMILAR TO 'a#%' ESCAPE '#' FROM (VALUES ('ab cd'), (E'ab\ncd'), ('é1d'), ('a%'), (''), (NULL)) v (t);
SELECT regexp_match(t, p), substring(t FROM p), regexp_replace(t, p, '[\1|\&]', 'g'), regexp_split_to_array(t, p), regexp_count(t, p) FROM (VALUES ('abcd', '(a|ab)(c|bcd)(d*)'), ('x12345y', 'x*?(\d+)'), ('<a><b>', '<(.*?)>'), ('abc', 'b*'), ('😀é', ''), ('aaab', '(a*)+b'), ('abab', '(?:(a)|(b))*'), ('a.b', '***=.'), ('ab', '(?x) a b # both'), ('a]-', '[]-]+')) v (t, p);
SELECT regexp_instr(t, 'a(n)', 1, 2), regexp_instr(t, 'A(n)', 3, 1, 1, 'i', 1), regexp_substr(t, '.n', 3), regexp_substr(t, '(.)n', 1, 2, '', 1), regexp_replace(t, 'a', '\\', 1, 2), regexp_replace(t, 'a', '', 3, 0), regexp_like(t, 'NAN', 'i'), substring(t SIMILAR '%#"n%#"a' ESCAPE '#') FROM (VALUES ('😀banana'), ('an'), ('')) v (t);
SELECT m, s FROM regexp_matches('a=1, b=, c=3', '(\w)=(\d)?', 'g') m, regexp_split_to_table(' x  y', '\s+') s;
SELECT repeat('a', 5000) ~ '^(a|aa)+(a*)*b';
SELECT 'a' ~ '(a'; -- error
SELECT 'a' ~ 'a{2,1}'; -- error
SELECT 'a' ~ '[z-a]'; -- error
SELECT 'a' ~ '\q'; -- error
SELECT regexp_like('a', 'a', 'g'); -- error
SELECT regexp_count('a', 'a', 0); -- error

-- Fields, over narrow values and over those that are not.
SELECT extract(year FROM d), extract(quarter FROM d), extract(month FROM d), extract(week FROM d), extract(day FROM d),
  extract(dow FROM d), extract(isodow FROM d), extract(doy FROM d), extract(isoyear FROM d), extract(decade FROM d),
  extract(century FROM d), extract(millennium FROM d), date_part('month', d)
FROM (VALUES (date '2021-01-03'), ('2024-12-30'), ('2000-12-31'), ('0001-01-01 BC'), (NULL)) AS v (d);
SELECT extract(year FROM d), extract(month FROM d), extract(epoch FROM d), extract(julian FROM d)
FROM (VALUES (date '2021-01-03'), ('infinity'), ('-infinity')) AS v (d);
SELECT extract(year FROM t), extract(hour FROM t), extract(minute FROM t), extract(second FROM t), extract(milliseconds FROM t),
  extract(epoch FROM t), extract(julian FROM t), extract(timezone FROM t), date_part('day', t), date_part('second', t),
  date_part('epoch', t), extract(second FROM t::time), date_part(f, t)
FROM (VALUES (timestamptz '2024-02-29 23:59:58.123456', 'doy'), ('1969-12-31 00:01:00.5', 'HOURS'), (NULL, 'day')) AS v (t, f);
SELECT extract(year FROM i), extract(month FROM i), extract(day FROM i), extract(hour FROM i), extract(minute FROM i),
  extract(second FROM i), extract(epoch FROM i), date_part('epoch', i), date_trunc('hour', i), date_trunc('quarter', i)
FROM (VALUES (interval '14 years 11 mons 40 days 100:30:15.25'), ('-17 mons -01:02:03')) AS v (i);
SELECT extract(hour FROM date '2020-01-01'); -- error
SELECT extract(fortnight FROM timestamp '2020-01-01'); -- error

SELECT date_trunc('millisecond', t), date_trunc('minute', t), date_trunc('day', t), date_trunc('week', t), date_trunc('month', t::date),
  date_trunc('quarter', t), date_trunc('year', t), date_trunc('decade', t), date_trunc('century', t), date_trunc(u, t),
  date_bin('15 minutes', t, timestamp '1900-01-01 00:02')
FROM (VALUES (timestamp '2000-12-31 23:59:59.9999', 'hour'), ('1969-05-04 01:02:03', 'millennium'), (NULL, 'day')) AS v (t, u);
SELECT date_trunc('century', t), date_trunc('week', t) FROM (VALUES (timestamp '0044-03-15 BC'), ('infinity')) AS v (t);
SELECT date_trunc('dow', timestamp '2020-01-01'); -- error
SELECT date_bin('1 month', timestamp '2020-01-01', timestamp '2000-01-01'); -- error

-- Zones: a skipped hour, a repeated hour, local mean time, and the signs of offsets.
SELECT t AT TIME ZONE 'America/New_York', t::timestamptz AT TIME ZONE 'america/new_york', t AT TIME ZONE z,
  timezone(z, t::timestamptz), t AT TIME ZONE interval '-08:00', date_trunc('day', t::timestamptz, z)
FROM (VALUES (timestamp '2021-03-14 02:30', 'PDT'), ('2021-03-14 07:00', 'UTC+3'), ('2021-11-07 01:30', '+05:30'),
  ('2021-11-07 05:59:59.999999', 'America/Chicago'), ('1850-01-01', 'Asia/Tokyo'), ('2012-06-01', 'MSK'), (NULL, 'UTC')) AS v (t, z);
SELECT t AT TIME ZONE 'Australia/Sydney' FROM (VALUES (timestamptz '9000-01-01'), ('290000-07-01'), ('-infinity')) AS v (t);
SELECT timestamp '2020-01-01' AT TIME ZONE 'Middle/Earth'; -- error

-- Notations.
SELECT s::date, s::timestamp, s::timestamptz FROM (VALUES ('January 8, 1999'), ('8 Jan 1999 4:05 pm EST'), ('1/8/99'), ('08-Jan-1999'),
  ('Fri Jul 9 04:05:06.5 1999 Europe/Berlin'), ('19990108T040506Z'), ('1999.008'), ('J2451187'), ('March 15, 44 BC'),
  ('2021-11-07 01:30 America/New_York'), ('1999-01-08 24:00 -0330')) AS v (s);
SELECT s::time FROM (VALUES ('4:05 PM'), ('12:00 am'), ('040506.5'), ('04:05:06-08'), ('allballs'), ('2020-01-01 23:59:60')) AS v (s);
SELECT date '13/1/2000'; -- error
SELECT timestamptz '2000-01-01 12:00 Middle/Earth'; -- error
SELECT time '24:00:01'; -- error

-- Formats.
SELECT to_char(t, 'YYYY-MM-DD HH24:MI:SS.US TZ OF'), to_char(t, 'FMDay, FMMonth FMDDth Y,YYY B.C.'), to_char(t, 'DAY|month|Dy|MON|rm'),
  to_char(t::timestamp, 'HH12 am MS FF1 SSSS "Q"Q CC J TZ'), to_char(t::date, 'IYYY-IW-ID IDDD DDD D W WW YY'), to_char(t, '')
FROM (VALUES (timestamptz '2021-01-03 00:04:05.678'), ('1999-09-22 13:00'), ('0044-03-11 BC'), ('infinity'), (NULL)) AS v (t);
SELECT to_char(i, 'YYYY MM DD HH24:MI:SS.MS HH12'), to_char(time '15:04', 'FMHH:MI PM')
FROM (VALUES (interval '1 year 2 mons 3 days 100:05:06.7'), ('-01:02:03')) AS v (i);
SELECT to_char(interval '1 day', 'Day'); -- error
SELECT to_date(s, f), to_timestamp(s, f) FROM (VALUES ('05 Dec 2000', 'DD Mon YYYY'), ('20240229', 'YYYYMMDD'),
  ('3/4/21 1:02 pm', 'MM/DD/YY HH:MI AM'), ('2020-53-7', 'IYYY-IW-ID'), ('2020 366', 'YYYY DDD'), ('  2000   june', 'YYYY-MONTH'),
  ('2020-01-02T03:04:05.6 -05:30', 'YYYY-MM-DD"T"HH24:MI:SS.MS TZH:TZM'), ('1st VIII 44 BC', 'DDth RM YYYY BC'),
  ('2020-01', 'YYYY-MM-DD'), ('2020 59.5678', 'YYYY SS.FF2')) AS v (s, f);
SELECT to_date('2023-02-29', 'YYYY-MM-DD'); -- error
SELECT to_date('2023-xx', 'YYYY-MM'); -- error
SELECT to_timestamp('13:00', 'HH:MI'); -- error

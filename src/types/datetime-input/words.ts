export const MONTH_NAMES =
  'January February March April May June July August September October November December'.split(' ');
export const DAY_NAMES = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

function bySpelling<K extends string>(spellings: Record<K, string>): ReadonlyMap<string, K> {
  const meanings = Object.keys(spellings) as K[];
  return new Map(meanings.flatMap((meaning) => spellings[meaning].split(' ').map((word) => [word, meaning] as const)));
}

function withAbbreviations(names: readonly string[]): string {
  return names.map((name) => `${name} ${name.slice(0, 3)}`.toLowerCase()).join(' ');
}

/** The words that may appear in a date or time, other than zones. */
export const KEYWORDS = bySpelling({
  month: `${withAbbreviations(MONTH_NAMES)} sept`,
  weekday: `${withAbbreviations(DAY_NAMES)} tues weds thur thurs`,
  era: 'ad bc',
  meridiem: 'am pm',
  filler: 'at on',
  constant: 'epoch infinity +infinity -infinity',
  relative: 'now today tomorrow yesterday',
  midnight: 'allballs',
  daylight: 'dst',
  julian: 'j jd julian',
  time: 't',
  label: 'y m d h mm s dow doy isodow isoyear',
});

/** From 1, for a keyword that names a month. */
export function monthNumber(word: string): number {
  return MONTH_NAMES.findIndex((name) => name.toLowerCase().startsWith(word)) + 1;
}

const UNITS = bySpelling({
  microsecond: 'microsecon us usec usecs usecond useconds',
  millisecond: 'millisecon ms msec msecs msecond mseconds',
  second: 'second seconds s sec secs',
  minute: 'minute minutes m min mins',
  hour: 'hour hours h hr hrs',
  day: 'day days d',
  week: 'week weeks w',
  month: 'month months mon mons',
  quarter: 'quarter qtr',
  year: 'year years y yr yrs',
  decade: 'decade decades dec decs',
  century: 'century centuries c cent',
  millennium: 'millennium millennia mil mils',
  timezone: 'timezone',
  timezone_hour: 'timezone_h',
  timezone_minute: 'timezone_m',
});

export type Unit = NonNullable<ReturnType<typeof UNITS.get>>;

/** PostgreSQL looks at the first ten letters of a unit only. */
export function unitNamed(word: string): Unit | undefined {
  return UNITS.get(word.slice(0, 10).toLowerCase());
}

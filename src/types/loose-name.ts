/** The same for names that differ only in case, spaces and punctuation: `First Name`, `firstName`, `first_name`. */
export function looseName(name: string): string {
  const letters = name.normalize().replace(/[^\p{L}\p{M}\p{N}]/gu, '');
  return letters.toLowerCase() || name;
}

/** The name of the one column from a file that `written` can mean, unless a column has just that name. */
export function meantName(written: string, columns: readonly { name: string; fromFile?: boolean }[]): string {
  if (columns.some(({ name }) => name === written)) return written;
  const alike = columns.filter(({ name, fromFile }) => fromFile && looseName(name) === looseName(written));
  return new Set(alike.map(({ name }) => name)).size === 1 ? alike[0].name : written;
}

/** A name that needs no quotes: `First Name` gives `first_name`, and `CustomerID` gives `customerid`, as in SQL. */
export function plainName(written: string): string {
  const words = written
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}_]+/gu);
  return words?.join('_') ?? written;
}

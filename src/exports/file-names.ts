/** What Hive calls NULL. */
const NULL_VALUE = '__HIVE_DEFAULT_PARTITION__';

/** The longest name of a folder on common file systems. */
const NAME_BYTES = 255;

/** Percent-encodes the characters that match, byte by byte. */
function escaped(text: string, characters: RegExp): string {
  return text.replace(characters, (found) => Buffer.from(found).toString('hex').toUpperCase().replace(/../g, '%$&'));
}

/** Windows drops a final dot. */
const UNSAFE = /[^\w.-]|\.$/gu;
const UNSAFE_OR_CAPITAL = /[^a-z\d_.-]|\.$/gu;

/** Readers take these for NULL before they decode them. */
const LOOKS_NULL = new RegExp(`^(null|${NULL_VALUE})$`, 'i');

/**
 * A relative path for each value's file, as `KEY=VALUE/data.EXTENSION`. No two are alike even where case is ignored.
 * A value too long for that gets a path that readers do not take for a value, since a shortened one would be wrong.
 */
export function fileNames(key: string, values: readonly (string | null)[], extension: string): string[] {
  const spell = (value: string | null, characters: RegExp) => {
    if (value === null) return NULL_VALUE;
    return LOOKS_NULL.test(value) ? escaped(value, /./g) : escaped(value, characters);
  };
  const caseless = values.map((value) => spell(value, UNSAFE).toLowerCase());
  const counts = new Map<string, number>();
  for (const name of caseless) counts.set(name, (counts.get(name) ?? 0) + 1);
  return values.map((value, at) => {
    const folder = `${escaped(key, UNSAFE)}=${spell(value, counts.get(caseless[at]) === 1 ? UNSAFE : UNSAFE_OR_CAPITAL)}`;
    return `${folder.length <= NAME_BYTES ? folder : `long-value-${at}`}/data.${extension}`;
  });
}

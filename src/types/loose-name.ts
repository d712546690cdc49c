/** The same for names that differ only in case, spaces and punctuation: `First Name`, `firstName`, `first_name`. */
export function looseName(name: string): string {
  const letters = name.normalize().replace(/[^\p{L}\p{M}\p{N}]/gu, '');
  return letters.toLowerCase() || name;
}

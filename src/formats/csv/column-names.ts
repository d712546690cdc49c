import { quoted } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import { plainName } from '../../types/loose-name.js';
import { clipped } from '../../types/text.js';
import { fileError } from '../incoming-file.js';

/** Names that SQL can use without quotes. Those that would then be the same stay as they are written. */
export function columnNames(header: readonly string[], line: number): string[] {
  const written = header.map((name, at) => name || `column${at + 1}`);
  const plain = written.map((name) => clipped(plainName(name), LIMITS.nameBytes));
  const names = plain.map((name, at) =>
    plain.indexOf(name) === plain.lastIndexOf(name) ? name : clipped(written[at], LIMITS.nameBytes),
  );
  const twice = names.findIndex((name, at) => names.indexOf(name) !== at);
  if (twice >= 0) throw fileError(`the header has ${quoted(names[twice])} twice`, { line, column: twice + 1 });
  return names;
}

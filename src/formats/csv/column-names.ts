import { quoted } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import { fileError } from '../incoming-file.js';

function clipped(name: string): string {
  return name.slice(0, new TextEncoder().encodeInto(name, new Uint8Array(LIMITS.nameBytes)).read);
}

/** `First Name` gives `first_name`, and `CustomerID` gives `customerid`, as it does in SQL. */
function plainName(written: string): string {
  const words = written
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}_]+/gu);
  return words?.join('_') ?? written;
}

/** Names that SQL can use without quotes. Those that would then be the same stay as they are written. */
export function columnNames(header: readonly string[], line: number): string[] {
  const written = header.map((name, at) => name || `column${at + 1}`);
  const plain = written.map((name) => clipped(plainName(name)));
  const names = plain.map((name, at) =>
    plain.indexOf(name) === plain.lastIndexOf(name) ? name : clipped(written[at]),
  );
  const twice = names.findIndex((name, at) => names.indexOf(name) !== at);
  if (twice >= 0) throw fileError(`the header has ${quoted(names[twice])} twice`, { line, column: twice + 1 });
  return names;
}

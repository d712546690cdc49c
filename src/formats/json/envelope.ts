import { quoted } from '../../types/errors.js';
import { fileError } from '../incoming-file.js';
import { CLOSE_ARRAY, CLOSE_OBJECT, COMMA, Cut, END, type JsonScanner, OPEN_ARRAY, OPEN_OBJECT } from './scanner.js';

// What a JSON file has around its rows: nothing, an array, or an object of which one member is that array.

export interface Envelope {
  readonly inArray: boolean;
  /** `isSure` unless the array was chosen for being the object's only member. */
  readonly wrapper?: { readonly key: string; readonly isSure: boolean; readonly before: readonly string[] };
}

const USUAL_KEY = 'data';

function ambiguous(key: string): Error {
  const choices = `set rows_key=${key} to load that array, or format=ndjson to load the object as one row`;
  return fileError(`the file is one object, with an array of objects in ${quoted(key)}: ${choices}`);
}

/** The members of the file's first object, as far as the scanner's bytes go. */
function firstMembers(scanner: JsonScanner) {
  const members: { key: string; rowsAt?: number; hasRows?: boolean }[] = [];
  try {
    scanner.at++;
    if (scanner.peek() !== CLOSE_OBJECT) {
      do {
        const key = scanner.memberKey();
        const start = scanner.at;
        const rowsAt = scanner.takes(OPEN_ARRAY) ? scanner.at : undefined;
        const hasRows = rowsAt !== undefined && scanner.peek() === OPEN_OBJECT;
        members.push({ key, hasRows, rowsAt: hasRows || scanner.peek() === CLOSE_ARRAY ? rowsAt : undefined });
        scanner.at = start;
        scanner.value(-2);
      } while (scanner.takes(COMMA));
    }
    scanner.expect(CLOSE_OBJECT, '"," or "}"');
    return { members, isAlone: scanner.peek() === END };
  } catch (error) {
    if (error instanceof Cut) return { members, isAlone: true };
    throw error;
  }
}

/** Leaves the scanner before the first row. */
export function openEnvelope(scanner: JsonScanner, mayWrap: boolean, rowsKey: string | undefined): Envelope {
  const isObject = scanner.peek() === OPEN_OBJECT;
  const start = scanner.at;
  const { members, isAlone } =
    isObject && (mayWrap || rowsKey) ? firstMembers(scanner) : { members: [], isAlone: false };
  const named = members.find(({ key, rowsAt }) => key === (rowsKey ?? USUAL_KEY) && rowsAt !== undefined);
  if (rowsKey && !named) throw fileError(`the file is not an object with an array of objects in ${quoted(rowsKey)}`);
  const chosen = rowsKey || isAlone ? (named ?? members.find(({ hasRows }) => hasRows)) : undefined;
  if (!chosen) {
    scanner.at = start;
    return { inArray: scanner.takes(OPEN_ARRAY) };
  }
  if (!named && members.length > 1) throw ambiguous(chosen.key);
  scanner.at = chosen.rowsAt as number;
  const before = members.slice(0, members.indexOf(chosen)).map(({ key }) => key);
  return { inArray: true, wrapper: { key: chosen.key, isSure: named !== undefined, before } };
}

/** Checks all that follows the rows. Returns a note of what was passed over. */
export function closeEnvelope(scanner: JsonScanner, { wrapper }: Envelope): string[] {
  const others = [...(wrapper?.before ?? [])];
  if (wrapper) {
    while (scanner.takes(COMMA)) {
      others.push(scanner.memberKey());
      scanner.value();
    }
    scanner.expect(CLOSE_OBJECT, '"," or "}"');
  }
  if (scanner.peek() !== END || !scanner.isLast) throw scanner.unexpected('the end of the file');
  if (!wrapper || others.length === 0) return [];
  if (others.includes(wrapper.key)) throw fileError(`the file's object has the key ${quoted(wrapper.key)} twice`);
  if (!wrapper.isSure) throw ambiguous(wrapper.key);
  const passed = others.slice(0, 20).map(quoted).join(', ') + (others.length > 20 ? ', ...' : '');
  return [`the rows are those in ${quoted(wrapper.key)}; passed over ${passed}`];
}

import { invalidInput } from './errors.js';

const CANONICAL = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;
const DIGIT_GROUPS = /^[\da-f]{4}(?:-?[\da-f]{4}){7}$/i;

/** Braces are optional, and so is a hyphen after any four digits. */
export function parseUuid(text: string): string {
  if (CANONICAL.test(text)) return text;
  const bare = text.startsWith('{') && text.endsWith('}') ? text.slice(1, -1) : text;
  if (!DIGIT_GROUPS.test(bare)) throw invalidInput('uuid', text);
  const digits = bare.replaceAll('-', '').toLowerCase();
  return digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

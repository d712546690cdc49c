import { crc32 } from 'node:zlib';

// Every format version seals its texts in this way, so that a newer text is told from a damaged one.

const DIGITS = 8;

/** It covers the id too, so that one cursor's text cannot pass for another's. */
function checksum(cursorId: string, text: string): string {
  return crc32(text, crc32(cursorId)).toString(16).padStart(DIGITS, '0');
}

/** A definition or checkpoint as the state store keeps it: its CRC-32 in hexadecimal, then its text. */
export function seal(cursorId: string, text: string): string {
  return checksum(cursorId, text) + text;
}

/** Undefined if it is damaged. */
export function unseal(cursorId: string, sealed: string): string | undefined {
  const text = sealed.slice(DIGITS);
  return sealed.startsWith(checksum(cursorId, text)) ? text : undefined;
}

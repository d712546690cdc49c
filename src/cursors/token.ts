import { randomBytes } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { checkVersion, DogearError } from '../types/errors.js';

/** A place in a cursor's result. */
export interface Position {
  /** 128 random bits, in hexadecimal. */
  readonly cursorId: string;
  readonly row: number;
  /** 0 if it came with rows. Otherwise it makes successive redirects differ, so that no client takes them for a loop. */
  readonly step: number;
}

// version (1 byte), cursor id (16), row (6), step (3), CRC-32 (4): 40 characters of base64url
const VERSION = 1;
const BYTES = 30;

/** Asking the system for random bytes costs far more than the bytes do. */
let unused = Buffer.alloc(0);

export function newCursorId(): string {
  if (unused.length === 0) unused = randomBytes(16 * 256);
  const id = unused.toString('hex', 0, 16);
  unused = unused.subarray(16);
  return id;
}

/** Fills in the first byte and the last four. */
export function sealToken(bytes: Buffer): string {
  bytes[0] = VERSION;
  bytes.writeUInt32BE(crc32(bytes.subarray(0, -4)), bytes.length - 4);
  return bytes.toString('base64url');
}

export function encodeToken({ cursorId, row, step }: Position): string {
  const bytes = Buffer.allocUnsafe(BYTES);
  bytes.write(cursorId, 1, 'hex');
  bytes.writeUIntBE(row, 17, 6);
  bytes.writeUIntBE(step % 2 ** 24, 23, 3);
  return sealToken(bytes);
}

/** Every version of a token starts with its number and ends with its checksum. */
export function unsealToken(token: string, length: number): Buffer {
  const bytes = Buffer.from(token, 'base64url');
  const intact = /^[\w-]{8,64}$/.test(token) && bytes.readUInt32BE(bytes.length - 4) === crc32(bytes.subarray(0, -4));
  if (intact) checkVersion('the token', bytes[0], VERSION);
  if (!intact || token.length !== (length * 4) / 3) {
    throw new DogearError('bad_token', 'the cursor token is damaged', { hint: 'Send next_cursor exactly as it came.' });
  }
  return bytes;
}

export function decodeToken(token: string): Position {
  const bytes = unsealToken(token, BYTES);
  return { cursorId: bytes.toString('hex', 1, 17), row: bytes.readUIntBE(17, 6), step: bytes.readUIntBE(23, 3) };
}

// Patterns that are fixed pieces of text with anything between them, such as LIKE 'a%b%'.

/** Longer pieces are left to the general matchers, which bound their work. */
const LONGEST_PIECE = 64;
/** One bit of `pairs` for each. */
const MOST_PAIRS = 16;

const SAME_CASE = Uint8Array.from({ length: 256 }, (_, byte) => byte);
export const LOWER_CASE = SAME_CASE.map((byte) => (byte >= 0x41 && byte <= 0x5a ? byte + 0x20 : byte));

interface Piece {
  readonly bytes: Uint8Array;
  /** By the hash of two neighbouring bytes: a bit for each offset at which the piece may have them. */
  readonly pairs: Uint16Array;
}

export interface FixedPieces {
  readonly prefix: Uint8Array;
  readonly middle: readonly Piece[];
  /** Null if the prefix must be the whole text. */
  readonly suffix: Uint8Array | null;
  readonly folded: Uint8Array;
}

/** It is the same in either case. */
function pairHash(first: number, second: number): number {
  return ((first & 31) << 5) | (second & 31);
}

function pieceOf(bytes: Uint8Array): Piece {
  const pairs = new Uint16Array(1024);
  for (let at = 0; at < Math.min(bytes.length - 1, MOST_PAIRS); at++)
    pairs[pairHash(bytes[at], bytes[at + 1])] |= 1 << at;
  return { bytes, pairs };
}

/** The first text must start the value and the last must end it. */
export function fixedPieces(texts: readonly string[], ignoresCase: number): FixedPieces | undefined {
  if (texts.length > LONGEST_PIECE || texts.some((text) => text.length > LONGEST_PIECE)) return undefined;
  const folded = ignoresCase ? LOWER_CASE : SAME_CASE;
  const [prefix, ...rest] = texts.map((text) => Uint8Array.from(Buffer.from(text), (byte) => folded[byte]));
  const suffix = rest.pop() ?? null;
  return { prefix, middle: rest.filter((bytes) => bytes.length > 0).map(pieceOf), suffix, folded };
}

function standsAt(piece: Uint8Array, folded: Uint8Array, text: Buffer, start: number): boolean {
  for (let at = 0; at < piece.length; at++) if (folded[text[start + at]] !== piece[at]) return false;
  return true;
}

/** Where the piece first ends, or -1. It looks at one pair of bytes in each stretch of the piece's length. */
function endOfFirst({ bytes, pairs }: Piece, folded: Uint8Array, text: Buffer, start: number, end: number): number {
  const stride = Math.min(bytes.length - 1, MOST_PAIRS);
  const lastStart = end - bytes.length;
  if (stride === 0) {
    for (let at = start; at < end; at++) if (folded[text[at]] === bytes[0]) return at + 1;
    return -1;
  }
  for (let at = start + stride - 1; at < lastStart + stride; at += stride) {
    for (let offsets = pairs[pairHash(text[at], text[at + 1])]; offsets !== 0;) {
      const offset = 31 - Math.clz32(offsets);
      if (at - offset <= lastStart && standsAt(bytes, folded, text, at - offset)) return at - offset + bytes.length;
      offsets ^= 1 << offset;
    }
  }
  return -1;
}

export function matchesPieces(
  { prefix, middle, suffix, folded }: FixedPieces,
  text: Buffer,
  start: number,
  end: number,
): number {
  let from = start + prefix.length;
  const to = suffix === null ? end : end - suffix.length;
  if (from > to || !standsAt(prefix, folded, text, start)) return 0;
  if (suffix === null) return from === end ? 1 : 0;
  if (!standsAt(suffix, folded, text, to)) return 0;
  for (let at = 0; at < middle.length; at++) {
    from = endOfFirst(middle[at], folded, text, from, to);
    if (from < 0) return 0;
  }
  return 1;
}

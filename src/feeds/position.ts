import { createHash } from 'node:crypto';
import { sealToken, unsealToken } from '../cursors/token.js';

/** Before item `row` of a commit. The first rows count as the commit of their snapshot. */
export interface FeedPosition {
  readonly commit: number;
  readonly row: number;
}

export interface FeedToken extends FeedPosition {
  readonly feedId: string;
  /** The reader has not been told that it is up to date, so that is worth an answer without items. */
  readonly isBehind: boolean;
}

// version (1 byte), feed id (16), commit (6), row (6), flags (3), CRC-32 (4): 48 characters of base64url
const BYTES = 36;

export function isFeedToken(token: string): boolean {
  return token.length === (BYTES * 4) / 3;
}

export function encodeFeedToken({ feedId, commit, row, isBehind }: FeedToken): string {
  const bytes = Buffer.allocUnsafe(BYTES);
  bytes.write(feedId, 1, 'hex');
  bytes.writeUIntBE(commit, 17, 6);
  bytes.writeUIntBE(row, 23, 6);
  bytes.writeUIntBE(Number(isBehind), 29, 3);
  return sealToken(bytes);
}

export function decodeFeedToken(token: string): FeedToken {
  const bytes = unsealToken(token, BYTES);
  return {
    feedId: bytes.toString('hex', 1, 17),
    commit: bytes.readUIntBE(17, 6),
    row: bytes.readUIntBE(23, 6),
    isBehind: bytes.readUIntBE(29, 3) !== 0,
  };
}

/** The id of the cursor through which a feed reads one commit. */
export function cursorIdOf(feedId: string, commit: number): string {
  return createHash('sha256').update(`${feedId} ${commit}`).digest('hex').slice(0, 32);
}

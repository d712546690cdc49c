import { type Node, type ScanToken, scanSync } from 'libpg-query';
import type { Binding } from '../binding.js';
import { locationOf } from '../parse.js';

/** A node and all the nodes below it. */
export function nodesIn(root: Node): Node[] {
  const found: Node[] = [];
  const pending: object[] = [root];
  for (let part = pending.pop(); part; part = pending.pop()) {
    for (const [key, value] of Object.entries(part) as [string, unknown][]) {
      if (typeof value !== 'object' || value === null) continue;
      if (/^[A-Z]/.test(key)) found.push(part as Node);
      pending.push(value);
    }
  }
  return found;
}

/** Their places are in bytes, as are the locations of nodes. */
export function tokensOf(sql: string): ScanToken[] {
  return scanSync(sql).tokens.filter(({ tokenName }) => !tokenName.endsWith('_COMMENT'));
}

const scanned = new WeakMap<Binding, { bytes: Buffer; tokens: ScanToken[] }>();

const NESTING: Readonly<Record<string, number | undefined>> = { '(': 1, '[': 1, ')': -1, ']': -1 };

/** The place of the first token that starts at or after a byte. */
function tokenAt(tokens: readonly ScanToken[], location: number): number {
  let [low, high] = [0, tokens.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (tokens[middle].start < location) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * An expression as it was written, which the parser does not keep. It follows `keyword`, and ends with its list item, or
 * at the byte `limit`. That of a CHECK is in parentheses.
 */
export function writtenText(binding: Binding, keyword: 'default' | 'check', node: Node, limit = Infinity): string {
  const source = scanned.get(binding) ?? { bytes: Buffer.from(binding.sql), tokens: tokensOf(binding.sql) };
  scanned.set(binding, source);
  const { bytes, tokens } = source;
  const leftmost = nodesIn(node).reduce((least, part) => {
    const location = locationOf(part) ?? -1;
    return location < 0 ? least : Math.min(least, location);
  }, Infinity);
  let first = tokenAt(tokens, leftmost);
  while (tokens[first - 1].text.toLowerCase() !== keyword) first--;
  if (keyword === 'check') first++;
  let end = first;
  for (let depth = 0; end < tokens.length && tokens[end].start < limit; end++) {
    const { text } = tokens[end];
    depth += text.length === 1 ? (NESTING[text] ?? 0) : 0;
    if (depth < 0 || (depth === 0 && (text === ',' || text === ';'))) break;
  }
  return bytes.toString('utf8', tokens[first].start, tokens[end - 1].end);
}
